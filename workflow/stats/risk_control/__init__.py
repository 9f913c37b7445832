"""Targets that hold for future rows, by finite-sample tests.

`proof` holds all that the promise rests on. `planning` only decides where labels go.
"""
