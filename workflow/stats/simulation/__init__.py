"""Replays of fully labelled files, which show what a budget of labels buys."""
