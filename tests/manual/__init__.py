"""The parts of the manual that are made from the code. `python -m tests.manual` writes them."""
