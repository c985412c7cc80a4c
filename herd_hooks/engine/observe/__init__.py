"""What a pane shows: when to capture it, and its state, prompt and questions."""
