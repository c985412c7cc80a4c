"""Pushes through ntfy, and the answers that come back from their buttons. Imported only once that is set up."""
