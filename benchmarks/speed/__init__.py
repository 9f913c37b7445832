"""Speed and memory, each beside its alternative in the same run."""
