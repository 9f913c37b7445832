"""What the commands do: ask through a dialog, work in the background, and say how it went."""
