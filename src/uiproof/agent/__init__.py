"""Models, and the confined loop in which they work on a copy."""
