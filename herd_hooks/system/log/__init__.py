"""Write, read and show the log."""
