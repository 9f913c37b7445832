"""The other side of `importing`, a loop that checks nothing: `ROWS.jsonl DATABASE`."""

import json
import sqlite3
import sys
from operator import itemgetter
from pathlib import Path

data, database = sys.argv[1:]
fields = itemgetter("id", "question", "reference", "response", "a", "b", "c")
with Path(data).open(encoding="utf-8") as lines, sqlite3.connect(database) as connection:
    connection.execute("CREATE TABLE rows (id TEXT UNIQUE, question, reference, response, a, b, c)")
    rows = map(fields, map(json.loads, lines))
    connection.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
