"""Thresholds out of a workspace and into production."""
