"""Find, read and load the config folder."""
