"""Durable jobs, on DBOS. Nothing imports this until a batch needs it."""
