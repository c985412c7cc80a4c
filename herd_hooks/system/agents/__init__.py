"""What is read from a running agent: the folder that it works in, the rules in its own settings, and its hook calls."""
