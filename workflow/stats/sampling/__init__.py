"""Choosing the next rows to label."""
