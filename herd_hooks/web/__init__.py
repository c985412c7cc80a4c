"""The page: a client of the daemon that a browser can reach. It needs the extra `web`."""
