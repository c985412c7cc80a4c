"""What the daemon does for each request of the table in `client/requests.py`, by subject."""
