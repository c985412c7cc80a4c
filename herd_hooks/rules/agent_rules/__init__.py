"""The permission rules that the person has given an agent in its own settings. No file is read here."""
