"""What is read from a running agent: the folder that it works in, and the rules in its own settings."""
