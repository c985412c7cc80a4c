"""The first page: panes, the live screen and the log."""
