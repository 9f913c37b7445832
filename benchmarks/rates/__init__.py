"""Rates and comparisons, replayed on labelled pools beside ppi-python."""
