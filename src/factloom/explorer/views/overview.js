// The first page: search, the graph's size, and its main entities and relations.

import { address, go } from "../parts/address.js";
import { get, served } from "../parts/api.js";
import { h } from "../parts/dom.js";
import { nodeLink } from "../parts/facts.js";
import { network } from "../parts/network.js";
import { searchBox } from "../parts/picker.js";
import { bars, card, empty, heading } from "../parts/widgets.js";
import { moment, noun, number } from "../parts/words.js";

export async function overview(_, { about }) {
  if (about.version === 0) {
    const follow = h("a", { href: address("runs") }, "Runs");
    return [
      heading("There is no graph yet"),
      empty("It appears when the first build ends. Follow that under ", follow, "."),
    ];
  }
  const { version, conflicts, key_entities: key, relations, sketch } = await get("overview");
  const tile = (amount, word, view) =>
    h(
      view && served ? "a.tile" : "div.tile",
      { href: view && served && address(view) },
      h("b", number(amount)),
      noun(amount, word),
    );
  const lead = `Every fact here points to its source. Version ${version.id}, built ${moment(version.time)}.`;
  return [
    h("section.hero", heading(about.name, lead), searchBox(go)),
    h(
      "div.tiles",
      tile(version.facts, "fact"),
      tile(version.entities, "entity"),
      tile(version.sources, "source", "sources"),
      tile(conflicts, "conflict", "conflicts"),
    ),
    sketch.length > 0 && card("At the heart of the graph", map(sketch, key)),
    h(
      "div.columns",
      key.length > 0 &&
        card("Most neighbours", bars(key.map((row) => [nodeLink(row.entity), row.neighbours]))),
      relations.length > 0 &&
        card("Commonest relations", bars(relations.map((r) => [r.label, r.stated + r.inferred]))),
    ),
  ];
}

function map(sketch, key) {
  const facts = sketch.slice(0, innerWidth < 700 ? 6 : undefined);
  const drawn = new Set(facts.flatMap((fact) => [fact.subject.iri, fact.object.iri]));
  const hubs = key
    .slice(0, 6)
    .map((row) => row.entity)
    .filter((entity) => drawn.has(entity.iri));
  return network("The best connected entities").of(facts, hubs);
}
