"""A capture to its meaning: prompt, dialog, input box, state and limit. Pure."""
