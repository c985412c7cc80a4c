"""Find the matches of `output` rules, in a pane's bytes or on its screen."""
