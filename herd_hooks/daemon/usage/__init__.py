"""Count what the agents use. It is imported once a pane has an agent that keeps a record."""
