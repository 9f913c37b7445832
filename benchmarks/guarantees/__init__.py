"""How often guaranteed targets are missed, and what they yield, beside MAPIE and BARGAIN."""
