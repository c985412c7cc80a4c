"""The scripted panes of `herd-hooks demo`. They run as plain scripts, so they import nothing of ours."""
