"""The steps from responses to thresholds, and `Workspace`, which joins them."""
