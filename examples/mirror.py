"""Keep a table in another database in step with the graph, by applying only what changed.

python examples/mirror.py FOLDER     # run it, edit the folder, and run it again
"""

import sqlite3
import sys
from contextlib import closing

from factloom import Delta, build_knowledge_base, delta_step, preset, register_step


@register_step("mirror")
def mirror(delta: Delta, *, database: str = "mirror.db") -> int:
    """Apply a delta in one transaction. After a kill it may come again, so applying it twice is harmless."""
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS fact (id TEXT PRIMARY KEY, subject, predicate, object)")
        if delta.full:
            db.execute("DELETE FROM fact")
        db.executemany("DELETE FROM fact WHERE id = ?", [(fact.id,) for fact in delta.removed])
        rows = [(f.id, f.subject.iri, f.predicate.iri, f.object.iri or f.object.label) for f in delta.added]
        db.executemany("INSERT OR REPLACE INTO fact VALUES (?, ?, ?, ?)", rows)
    return len(delta.added) + len(delta.removed)


if __name__ == "__main__":
    pipeline = preset("fast")
    pipeline.add_stage(delta_step(mirror))
    result = build_knowledge_base(sys.argv[1:], pipeline=pipeline)
    print(f"{result.status}: {result.outputs.get('mirror')} changes applied to mirror.db")
