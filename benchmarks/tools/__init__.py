"""Whether each tool, given our exported configuration, decides as `cutline apply` does."""
