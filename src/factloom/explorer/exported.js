// The explorer as one exported file shows it. There, `embedded.js` stands in for `api.js`.

import { start } from "./parts/shell.js";
import { entity } from "./views/entity.js";
import { fact } from "./views/fact.js";
import { overview } from "./views/overview.js";
import { search } from "./views/search.js";

start({ overview, search, entity, fact }, { overview: "Overview" });
