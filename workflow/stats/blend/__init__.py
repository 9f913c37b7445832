"""Models that are fitted on the labels: the blend, and the cascade over it."""

BLEND, CASCADE = "blend", "cascade"
