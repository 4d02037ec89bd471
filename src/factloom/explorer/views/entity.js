// An entity: its facts by relation, and the graph around it.

import { address } from "../parts/address.js";
import { get, served } from "../parts/api.js";
import { mergeAndSplit } from "../parts/corrections.js";
import { fill, h } from "../parts/dom.js";
import { citation, confidence, nodeLink, typeTag } from "../parts/facts.js";
import { network } from "../parts/network.js";
import { card, empty, failure, heading, paged } from "../parts/widgets.js";
import { count, fileName, number, shortened } from "../parts/words.js";

const MOST_MENTIONS = 200; // as many as the server gives

export async function entity({ iri }, { about }) {
  const profile = await get("entity", { iri });
  const node = profile.entity;
  const connect = served && h("a", { href: address("path", { from: node.iri }) }, "Find a connection to…");
  const listed = profile.relations.reduce((sum, relation) => sum + relation.count, 0);
  const group = (title, incoming) => {
    const relations = profile.relations.filter((relation) => relation.incoming === incoming);
    return (
      relations.length > 0 &&
      card(
        title,
        relations.map((relation) => relationRows(node, relation)),
      )
    );
  };
  const name = shortened(node.label, 40);
  const facts = [
    group(`About ${name}`, false),
    group(`Pointing to ${name}`, true),
    !profile.facts && empty("The sources mention it, but state no fact about it."),
    listed < profile.facts &&
      empty(`${count(profile.facts - listed, "fact")} of its rarest relations are not listed.`),
  ];
  const graph =
    profile.facts > 0 &&
    card(null, network(`The graph around ${name}`).around(profile, innerWidth < 700 ? 6 : 12));
  return [
    heading(node.label, [typeTag(node), h("span", count(profile.facts, "fact")), connect]),
    h("div.columns.entity", h("div", facts), h("div.beside", graph), served && names(node, about)),
  ];
}

function relationRows(node, { predicate, incoming, count: total, ties }) {
  const row = (tie) => h("li.row", h("span", nodeLink(tie.other)), confidence(tie.confidence), citation(tie));
  const first = { items: ties, next: ties.length < total ? ties.length : null };
  const parameters = { iri: node.iri, predicate: predicate.iri, incoming };
  const rows = paged(
    h("ul.rows"),
    "related",
    parameters,
    first,
    row,
    (shown) => `Show more (${number(total - shown)} left)`,
  );
  const title = incoming ? `… ${predicate.label} → ${shortened(node.label, 40)}` : predicate.label;
  return h("section.relation", h("h3", { title: predicate.iri }, title), rows);
}

/** The entity's names and mentions, which load after its facts. */
function names(node, about) {
  const section = h("div");
  const mention = ({ source, start, end }) =>
    h(
      "li",
      h(
        "a.cite",
        { href: address("source", { key: source, start, end }), title: source },
        h("span", fileName(source)),
      ),
    );
  const draw = (found) => {
    const cut = found.mentions.length === MOST_MENTIONS;
    const firsts = found.mentions.filter((one, n) => one.source !== found.mentions[n - 1]?.source);
    return [
      card(
        "Names",
        h(
          "ul.rows",
          found.names.map(({ label, reason }) => h("li.row", h("span", label), h("span.quiet", reason))),
        ),
      ),
      firsts.length > 0 &&
        card(cut ? "Mentioned in these, and maybe more" : "Mentioned in", h("ul.chips", firsts.map(mention))),
      about.edit && mergeAndSplit(found),
    ];
  };
  get("names", { iri: node.iri })
    .then(draw)
    .catch(failure)
    .then((content) => fill(section, content));
  return section;
}
