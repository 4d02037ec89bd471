// The shortest chain of stated facts between two entities.

import { address, go } from "../parts/address.js";
import { get } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { factRow, quotation } from "../parts/facts.js";
import { network } from "../parts/network.js";
import { picker } from "../parts/picker.js";
import { card, empty, heading } from "../parts/widgets.js";
import { count } from "../parts/words.js";

export async function path({ from, to }) {
  const ends = await Promise.all([from, to].map(async (iri) => iri && (await get("entity", { iri })).entity));
  const choose = (label, name, end) =>
    picker({
      label,
      placeholder: `${label}…`,
      value: end?.label,
      onPick: ({ iri }) => go("path", { from, to, [name]: iri }),
    });
  const pickers = [choose("From", "from", ends[0]), choose("To", "to", ends[1])];
  if (!from || !to) pickers[from ? 1 : 0].firstChild.setAttribute("autofocus", "");
  return [
    heading("How are they connected?", "Name two entities to see the shortest chain of facts between them."),
    h("div.columns.ends", pickers),
    from && to ? chain(await get("path", { start: from, end: to }), ends) : null,
  ];
}

function chain(facts, ends) {
  if (!facts.length) return empty("No short chain of stated facts links these two.");
  const step = (fact) =>
    h("li", h("ul.rows", factRow(fact)), quotation(fact.evidence[0], address("fact", { id: fact.id })));
  return [
    h("div.chain", card(null, network("The chain of facts").of(facts, ends))),
    card(count(facts.length, "step"), h("div.proof", h("ol", facts.map(step)))),
  ];
}
