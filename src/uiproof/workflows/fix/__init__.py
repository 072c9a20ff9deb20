"""Repairs pages without a model."""
