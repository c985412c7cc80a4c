"""Read rule and settings files from their bytes, in the native format, JAT's or herd's."""
