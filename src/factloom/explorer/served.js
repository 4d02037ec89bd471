// The explorer as `factloom serve` shows it.

import { start } from "./parts/shell.js";
import { changes } from "./views/changes.js";
import { conflicts } from "./views/conflicts.js";
import { entity } from "./views/entity.js";
import { fact } from "./views/fact.js";
import { overview } from "./views/overview.js";
import { path } from "./views/path.js";
import { query } from "./views/query.js";
import { runs } from "./views/runs.js";
import { search } from "./views/search.js";
import { source, sources } from "./views/sources.js";

start(
  { overview, search, entity, fact, path, sources, source, conflicts, changes, query, runs },
  {
    overview: "Overview",
    path: "Connections",
    sources: "Sources",
    conflicts: "Conflicts",
    changes: "Changes",
    query: "Query",
    runs: "Runs",
  },
);
