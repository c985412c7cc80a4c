"""Reach other hosts: the stream to one, and the calls that take a pane wherever it is."""
