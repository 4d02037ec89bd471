// A fact and what it rests on: its quotes in their documents, or its proof.

import { address } from "../parts/address.js";
import { get, served } from "../parts/api.js";
import { rejection } from "../parts/corrections.js";
import { h } from "../parts/dom.js";
import { confidence, factRow, quotation, QUOTES, sentence, sourcesOf } from "../parts/facts.js";
import { reader } from "../parts/reader.js";
import { card, heading } from "../parts/widgets.js";
import { fileName, placeOf } from "../parts/words.js";

const MOST_QUOTES = 50;

export async function fact({ id, quote = 0 }, { about }) {
  const proof = await get("fact", { id, quotes: QUOTES });
  const basis = proof.inferred
    ? "No source states this. It follows from other facts."
    : `Stated in ${sourcesOf(proof)}`;
  const lead = [confidence(proof.confidence), h("span", basis), about.edit && rejection(proof)];
  return [
    heading(sentence(proof), lead),
    proof.inferred ? card("Why it follows", steps(proof)) : await quotes(proof, Number(quote)),
  ];
}

async function quotes({ id, evidence }, wanted) {
  const shown = evidence.slice(0, MOST_QUOTES);
  if (!served)
    return card(
      "What the sources say",
      shown.map((cited) => quotation(cited)),
    );
  const chosen = evidence[wanted] ?? evidence[0];
  const tab = (cited, quote) =>
    h(
      "a",
      {
        href: address("fact", { id, quote }),
        title: cited.source,
        "aria-current": cited === chosen && "true",
      },
      `${quote + 1}. `,
      [fileName(cited.source), placeOf(cited)].filter(Boolean).join(", "),
    );
  return [
    evidence.length > 1 && h("nav.tabs", { "aria-label": "Quotes" }, shown.map(tab)),
    card(null, quotation(chosen), await reader(chosen.source, chosen.start, chosen.end)),
  ];
}

function steps({ id, rule, premises = [] }) {
  if (!rule) return h("p.quiet", `The proof is not in this file. “factloom why ${id}” shows it.`);
  const premise = (step) =>
    h(
      "li",
      h("ul.rows", factRow(step)),
      step.inferred ? steps(step) : quotation(step.evidence[0], address("fact", { id: step.id })),
    );
  return h("div.proof", h("p.rule", "By the rule: ", h("b", rule)), h("ol", premises.map(premise)));
}
