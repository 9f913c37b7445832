"""How many labels a threshold takes, and whether its figures can be trusted."""
