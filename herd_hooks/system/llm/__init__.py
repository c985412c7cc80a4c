"""Ask an LLM for a verdict on a pane."""
