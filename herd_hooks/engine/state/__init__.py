"""What the engine knows and remembers. Nothing here decides anything."""
