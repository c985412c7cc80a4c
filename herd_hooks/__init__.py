"""Rules that answer, recover and watch the programs you leave running in tmux."""

__version__ = "0.1.0"
