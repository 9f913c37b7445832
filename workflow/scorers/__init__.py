"""Scores from texts, computed alike in a workspace and in production."""
