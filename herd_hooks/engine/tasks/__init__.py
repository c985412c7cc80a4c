"""The person's tasks for agents, and the conversations that they belong to. The folders below know only jobs."""
