"""What the log holds: typed events, and their form as JSON and as a line. It does no I/O; `store` keeps them."""
