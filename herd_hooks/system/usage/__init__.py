"""The agents' own records of their requests, and the models' list prices. Only numbers leave a record, never text."""
