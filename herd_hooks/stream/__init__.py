"""A pane's bytes to text. Pure."""
