"""The floor: a bare loop over stat and sqlite3, with no isolation and no eye on the code."""

import os
import sqlite3
from pathlib import Path

import steps

db = sqlite3.connect("state/sizes.db")
db.execute("CREATE TABLE IF NOT EXISTS sizes (path PRIMARY KEY, stamp, size)")
total = 0
for entry in os.scandir("files"):
    stamp = entry.stat().st_mtime_ns
    row = db.execute("SELECT stamp, size FROM sizes WHERE path = ?", (entry.path,)).fetchone()
    if row is None or row[0] != stamp:
        row = stamp, steps.measure(steps.split(steps.decode(Path(entry).read_bytes())))
        db.execute("REPLACE INTO sizes VALUES (?, ?, ?)", (entry.path, *row))
    total += row[1]
db.commit()
print(total)
