"""Reading files into rows, scores and labels."""
