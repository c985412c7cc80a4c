"""Everything that talks to tmux. `client` alone runs it."""
