"""The statistics: pure functions of a `Pool` and a seed, with no database, network or clock."""
