"""The rule list and the rule editor."""
