"""Scoring responses against their references, in a workspace and in production."""
