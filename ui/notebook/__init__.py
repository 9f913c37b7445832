"""Cutline for Python programs and notebooks: the report, and results that display themselves."""
