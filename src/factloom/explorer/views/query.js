// A SPARQL editor.

import { address } from "../parts/address.js";
import { send } from "../parts/api.js";
import { fill, h } from "../parts/dom.js";
import { action, card, empty, failure, heading, table } from "../parts/widgets.js";
import { count, number } from "../parts/words.js";

const MOST_ROWS = 1000;
const EXAMPLES = {
  "Some facts": `SELECT ?subject ?relation ?object WHERE {
  ?s ?p ?o .
  ?s rdfs:label ?subject .
  ?p rdfs:label ?relation .
  ?o rdfs:label ?object .
}
LIMIT 50`,
  "Entities by type": `SELECT ?type (COUNT(?entity) AS ?entities) WHERE {
  ?entity a ?type .
}
GROUP BY ?type
ORDER BY DESC(?entities)`,
  "Who was born where": `SELECT ?person ?name ?birthplace WHERE {
  ?person wdt:P19 ?place ; rdfs:label ?name .
  ?place rdfs:label ?birthplace .
}
LIMIT 100`,
  "Least certain facts": `SELECT ?fact ?confidence ?quote ?source WHERE {
  GRAPH fl:provenance {
    ?fact fl:confidence ?confidence ; prov:wasDerivedFrom ?evidence .
    ?evidence prov:value ?quote ; prov:wasQuotedFrom/rdfs:label ?source .
  }
}
ORDER BY ?confidence
LIMIT 20`,
};

/** A query in the address is shown and not run, so that following a link costs nothing. */
export async function query({ q = EXAMPLES["Some facts"] }, { signal }) {
  const editor = h("textarea", { rows: 9, spellcheck: "false", "aria-label": "SPARQL query" }, q);
  const results = h("div", { "aria-live": "polite" });
  const ask = (accept) =>
    send("sparql", {
      method: "POST",
      body: editor.value,
      headers: { "content-type": "application/sparql-query", accept },
      signal,
    });
  const download = action("Download CSV", async () => {
    const href = URL.createObjectURL(await (await ask("text/csv")).blob());
    h("a", { href, download: "results.csv" }).click();
  });
  let latest = 0;

  async function run() {
    const mine = ++latest;
    history.replaceState(null, "", address("query", { q: editor.value }));
    fill(results, empty("Running…"));
    const content = await ask("application/sparql-results+json, text/turtle").then(answer).catch(failure);
    if (mine === latest) fill(results, content);
  }

  editor.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(),
  );
  const example = ([name, text]) => h("button", { onclick: () => ((editor.value = text), run()) }, name);
  return [
    heading("Query", "Ask the graph anything in SPARQL, or start from an example."),
    h("div.controls", Object.entries(EXAMPLES).map(example)),
    card(
      null,
      editor,
      h(
        "div.controls",
        h("button.primary", { onclick: run }, "Run"),
        download,
        h("span.quiet", "Ctrl+Enter runs it"),
      ),
    ),
    results,
  ];
}

async function answer(response) {
  if (response.headers.get("content-type").startsWith("text/turtle"))
    return card("Result", h("pre", await response.text()));
  const { head, results, boolean } = await response.json();
  if (!results) return card(boolean ? "Yes" : "No");
  if (!results.bindings.length) return empty("No results.");
  const rows = results.bindings.slice(0, MOST_ROWS).map((row) => head.vars.map((name) => cell(row[name])));
  const cut =
    rows.length < results.bindings.length ? `, of which the first ${number(MOST_ROWS)} are shown` : "";
  return card(count(results.bindings.length, "result") + cut, table(head.vars, rows));
}

function cell(term) {
  if (term?.type !== "uri") return typeof term?.value === "object" ? JSON.stringify(term.value) : term?.value;
  const id = term.value.match(/^urn:factloom:fact:(\w+)/)?.[1];
  return h("a", { href: id ? address("fact", { id }) : address("entity", { iri: term.value }) }, term.value);
}
