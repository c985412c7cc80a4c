"""The running process: it feeds the engine and carries out its effects."""
