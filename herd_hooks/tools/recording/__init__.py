"""Recordings of panes, as asciicast files: save one, read one, and run rules over one."""
