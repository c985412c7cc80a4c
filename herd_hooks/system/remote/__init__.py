"""Reach other hosts: the ssh command, the stream to one host, and the framing of its messages."""
