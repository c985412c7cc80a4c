"""The one way to ask the daemon, for the command line, the dashboard, the page, the API and the bridge."""
