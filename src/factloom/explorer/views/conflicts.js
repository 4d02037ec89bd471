// Facts that cannot all be true, side by side.

import { address } from "../parts/address.js";
import { get } from "../parts/api.js";
import { preference, rejection } from "../parts/corrections.js";
import { h } from "../parts/dom.js";
import { confidence, nodeLink, quotation, QUOTES, sentence, sourcesOf } from "../parts/facts.js";
import { card, empty, heading, paged } from "../parts/widgets.js";
import { count } from "../parts/words.js";

const MOST_SIDES = 12;

export async function conflicts(_, { about }) {
  const wanted = { quotes: QUOTES };
  const first = await get("conflicts", wanted);
  const draw = (conflict) => rivals(conflict, about.edit);
  return [
    heading(
      "Conflicts",
      "Where the sources disagree. Every side stays in the graph until someone rejects it.",
    ),
    first.items.length
      ? paged(h("div"), "conflicts", wanted, first, draw)
      : empty("No conflicts were found."),
  ];
}

function rivals({ subject, predicate, facts, preferred, reason }, edit) {
  const side = (fact) => {
    const href = address("fact", { id: fact.id });
    const plain = fact.subject.iri === subject.iri && fact.predicate.iri === predicate.iri;
    return h(
      fact.id === preferred ? "div.side.preferred" : "div.side",
      h(
        "h3",
        plain ? nodeLink(fact.object) : sentence(fact),
        fact.id === preferred && h("span.tag.hue-2", "Preferred"),
      ),
      h(
        "p.lead",
        confidence(fact.confidence),
        h("a", { href }, fact.inferred ? "inferred" : sourcesOf(fact)),
      ),
      fact.evidence
        .slice(0, 2)
        .map((cited, quote) => quotation(cited, address("fact", { id: fact.id, quote }))),
      edit && h("div.controls", preference(fact), rejection(fact)),
    );
  };
  return card(
    [nodeLink(subject), " ", h("span.verb", predicate.label)],
    h("p.quiet", reason),
    h("div.sides", facts.slice(0, MOST_SIDES).map(side)),
    facts.length > MOST_SIDES && h("p.quiet", `And ${count(facts.length - MOST_SIDES, "other")}.`),
  );
}
