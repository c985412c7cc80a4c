"""What the log says each agent did. Data only: the terminal and the page draw it."""
