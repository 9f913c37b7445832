"""A small workspace to try Cutline on."""
