"""The true share of right answers of each system, and the difference between two systems."""
