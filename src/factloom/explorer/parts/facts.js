// How entities, facts and quotes are written wherever they appear.

import { address } from "./address.js";
import { h } from "./dom.js";
import { count, fileName, number, percent, placeOf, shortened } from "./words.js";

/** The most quotes to ask for with a fact. */
export const QUOTES = 200;

const HUES = { Person: 0, Organization: 1, Location: 2 };

/** The class that gives a node the colour of its type. */
export function hue({ iri, type }) {
  if (!iri) return "hue-value";
  if (!type) return "hue-plain";
  const spread = [...type].reduce((sum, character) => sum + character.codePointAt(0), 0);
  return `hue-${Object.hasOwn(HUES, type) ? HUES[type] : 3 + (spread % 3)}`;
}

export const typeTag = (node) => node.type && h(`span.tag.${hue(node)}`, node.type);

export const nodeLink = (node) =>
  node.iri
    ? h(
        `a.node.${hue(node)}`,
        { href: address("entity", { iri: node.iri }), dir: "auto" },
        shortened(node.label, 160),
      )
    : h("span.value", { dir: "auto" }, shortened(node.label, 400));

export const sentence = (fact) =>
  h(
    "span.sentence",
    nodeLink(fact.subject),
    " ",
    h("span.verb", fact.predicate.label),
    " ",
    nodeLink(fact.object),
  );

export const confidence = (share) =>
  h(
    "span.confidence",
    { title: `Confidence: ${percent(share)}` },
    h("meter", { value: share, low: 0.6, optimum: 1, "aria-label": "Confidence" }),
    percent(share),
  );

/** The link from a fact to what it rests on. */
export const citation = ({ id, inferred, source, sources }) =>
  inferred
    ? h("a.cite.inferred", { href: address("fact", { id }), title: "See the proof" }, h("span", "inferred"))
    : h(
        "a.cite",
        { href: address("fact", { id }), title: `See the quote in ${source}` },
        h("span", fileName(source)),
        sources > 1 && ` +${number(sources - 1)}`,
      );

const sourceCount = (fact) => new Set(fact.evidence.map((cited) => cited.source)).size;

export const sourcesOf = (fact) =>
  count(sourceCount(fact), "source") + (fact.evidence.length === QUOTES ? " or more" : "");

export function factRow(fact, ...lead) {
  const cite = citation({ ...fact, source: fact.evidence[0]?.source, sources: sourceCount(fact) });
  return h("li.row", h("span", lead, sentence(fact)), confidence(fact.confidence), cite);
}

export function quotation(cited, href) {
  const where = [cited.source, placeOf(cited)].filter(Boolean).join(", ");
  const quote = h("blockquote", { dir: "auto" }, shortened(cited.quote, 1200).replace(/(?<=\S)\t+/g, " · "));
  return h("figure.quotation", quote, h("figcaption", href ? h("a", { href }, where) : where));
}
