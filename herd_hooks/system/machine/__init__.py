"""This machine: its processes, terminals, clocks and files."""
