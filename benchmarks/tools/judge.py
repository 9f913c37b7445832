"""Run by a Python tool's own interpreter: `judge.py FOLDER [SITE]` prints each row's decision.

FOLDER holds the exported module and the rows. SITE lends Cutline, which a local model needs.
"""

import json
import site
import sys
from pathlib import Path

folder, *lent = sys.argv[1:]
sys.path[0] = folder
for packages in lent:
    site.addsitedir(packages)

import exported  # noqa: E402

rows = json.loads(Path(folder, "rows.json").read_bytes())
decisions = {row["id"]: exported.passes(row["reference"], row["response"]) for row in rows}
print(json.dumps(decisions))
