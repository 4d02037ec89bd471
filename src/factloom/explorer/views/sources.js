// The sources of the graph, and the text of one.

import { address, go } from "../parts/address.js";
import { get } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { reader } from "../parts/reader.js";
import { card, empty, heading, paged } from "../parts/widgets.js";
import { fileName } from "../parts/words.js";

export async function sources({ q = "" }) {
  const first = await get("sources", { q, limit: 100 });
  const onchange = (event) => go("sources", { q: event.target.value });
  const filter = h("input", {
    type: "search",
    value: q,
    placeholder: "Filter by name…",
    "aria-label": "Filter by name",
    onchange,
  });
  const row = (key) => h("li.row", h("a", { href: address("source", { key }) }, key));
  return [
    heading("Sources", "The documents that the graph was built from."),
    h("div.controls", filter),
    first.items.length
      ? card(null, paged(h("ul.rows"), "sources", { q, limit: 100 }, first, row))
      : empty("No source has such a name."),
  ];
}

export async function source({ key = "", start = 0, end = 0 }) {
  return [heading(fileName(key), key), card(null, await reader(key, Number(start), Number(end)))];
}
