"""Precision and recall targets that hold for future rows, by finite-sample tests."""
