"""What a rule is, how it matches, and how its files are read. Pure."""
