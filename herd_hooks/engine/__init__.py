"""Events and the time go in, effects come out. Pure."""
