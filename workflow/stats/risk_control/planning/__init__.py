"""Heuristics that choose what to test and which rows to label, and forecast the outcome.

A mistake here wastes labels, and cannot make a certificate false. The one thing that `proof`
asks of this package is that a `Design` is chosen before its test has read any label.
"""
