"""A workspace as arrays."""
