"""Each model's threshold, figures and verdict."""
