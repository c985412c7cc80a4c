"""Words for panes, questions and times, made safe to show. Pure."""
