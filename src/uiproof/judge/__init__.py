"""Turns pages into verdicts. It knows no model."""
