"""The SQLite store: all that herd-hooks remembers about the tmux servers on one socket."""
