"""Getting labels from people, through Label Studio."""
