"""Estimates for the whole file, with their intervals."""
