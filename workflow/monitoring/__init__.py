"""Grading and checking a new file with exported thresholds."""
