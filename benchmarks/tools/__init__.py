"""Whether each tool, given our exported configuration, decides as `cutline apply` does."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))  # For the loopback server in `support`.
