"""All input and output: tmux, FIFOs, processes, files, LLMs and notifiers."""
