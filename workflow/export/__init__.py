"""Writing a workspace's thresholds, in each format."""
