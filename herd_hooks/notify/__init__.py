"""Notify the person: one outbox, and a class for each channel that they have set up."""
