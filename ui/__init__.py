"""Presentation: the command line, the terminal app and the HTML report."""
