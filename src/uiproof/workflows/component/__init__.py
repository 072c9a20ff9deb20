"""The write gate for Vue components."""
