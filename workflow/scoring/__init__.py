"""Planning, running and caching the scores of a workspace."""
