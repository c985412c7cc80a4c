"""Carry out what was decided: jobs, their clearance, their keys and their waits."""
