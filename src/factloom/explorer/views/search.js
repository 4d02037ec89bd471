// What matches some words: entities, facts and passages.

import { address } from "../parts/address.js";
import { get } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { factRow, nodeLink, quotation, typeTag } from "../parts/facts.js";
import { card, empty, heading } from "../parts/widgets.js";

export async function search({ q = "" }) {
  const { entities, facts, passages } = await get("search", { q, limit: 10 });
  const passage = (cited) =>
    quotation(cited, address("source", { key: cited.source, start: cited.start, end: cited.end }));
  const sections = [
    entities.length > 0 &&
      card(
        "Entities",
        h(
          "ul.chips",
          entities.map((node) => h("li", nodeLink(node), typeTag(node))),
        ),
      ),
    facts.length > 0 &&
      card(
        "Facts",
        h(
          "ul.rows",
          facts.map((fact) => factRow(fact)),
        ),
      ),
    passages.length > 0 && card("Passages", passages.map(passage)),
  ];
  return [
    heading(`Results for “${q}”`),
    sections.some(Boolean) ? sections : empty("Nothing matches. Try fewer or other words."),
  ];
}
