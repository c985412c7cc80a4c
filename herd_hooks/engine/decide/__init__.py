"""Which rules fit what is open in a pane, and in which order they act."""
