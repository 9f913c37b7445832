"""Running Label Studio, and exchanging tasks and annotations with it."""
