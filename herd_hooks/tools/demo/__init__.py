"""The demo, and the programs that its panes run."""
