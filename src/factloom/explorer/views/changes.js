// The versions of the graph, and the facts that came and went between two of them.

import { address, go } from "../parts/address.js";
import { get } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { factRow, sentence } from "../parts/facts.js";
import { card, empty, heading, paged, table } from "../parts/widgets.js";
import { fileName, moment, number } from "../parts/words.js";

export async function changes(parameters) {
  const versions = await get("versions");
  if (!versions.length) return [heading("Changes"), empty("No version has been published yet.")];
  const target = Number(parameters.target ?? versions.at(-1).id);
  const span = { base: Number(parameters.base ?? Math.max(target - 1, 0)), target };
  const choose = (label, name) => {
    const option = (id, text) => h("option", { value: id, selected: id === span[name] }, text);
    const onchange = (event) => go("changes", { ...span, [name]: event.target.value });
    const options = [option(0, "the empty graph"), versions.map(({ id }) => option(id, `version ${id}`))];
    return h("label", label, " ", h("select", { onchange }, options));
  };
  const first = await get("changes", span);
  const row = (change) => changeRow(change, target === versions.at(-1).id);
  return [
    heading("Changes", "Every build that changes something publishes a numbered version."),
    h("div.controls", choose("From", "base"), choose("to", "target")),
    first.items.length
      ? card(null, paged(h("ul.rows"), "changes", span, first, row))
      : empty("These versions have the same facts."),
    card("Versions", history(versions)),
  ];
}

/** Only a fact of the latest version has a page, so any other shows its quote here. */
function changeRow({ change, fact }, isLatest) {
  const sign = h(`span.tag.${change}`, change);
  if (change === "added" && isLatest) return factRow(fact, sign, " ");
  const [cited] = fact.evidence;
  const basis = cited ? `“${cited.quote}” (${fileName(cited.source)})` : "inferred";
  return h("li.row", h("span", sign, " ", sentence(fact), h("span.quiet.below", basis)));
}

const history = (versions) =>
  table(
    ["Version", "Built", "Sources", "Facts", "Added", "Removed"],
    versions
      .slice(-50)
      .reverse()
      .map(({ id, time, sources, facts, added, removed }) => [
        h("a", { href: address("changes", { target: id }) }, `Version ${id}`),
        moment(time),
        ...[sources, facts, added, removed].map(number),
      ]),
  );
