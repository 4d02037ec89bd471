// What `api.js` would fetch, answered from the data inside an exported file.

const data = JSON.parse(document.getElementById("graph").textContent);
const joined = new Map(Object.entries(data.joined));
const whole = (iri) => joined.get(iri) ?? iri;
const facts = new Map();
const entities = new Map();

for (const [id, s, p, o, confidence, evidence, rule, premises] of data.facts) {
  const [subject, predicate, object] = [data.nodes[s], data.nodes[p], data.nodes[o]];
  const fact = {
    id,
    subject,
    predicate,
    object,
    confidence,
    inferred: !evidence.length,
    evidence,
    rule,
    premises,
  };
  facts.set(id, fact);
  note(subject, fact, false);
  note(object, fact, true);
}

function note(node, fact, incoming) {
  if (!node.iri) return;
  const iri = whole(node.iri);
  const entity = entities.get(iri) ?? entities.set(iri, { node, ends: [] }).get(iri);
  if (iri === node.iri) entity.node = node;
  entity.ends.push({ fact, incoming });
}

function found(value) {
  if (!value) throw new Error("This file does not hold that. Search for it by name.");
  return value;
}

function tie({ fact: { id, subject, object, confidence, inferred, evidence }, incoming }) {
  const sources = [...new Set(evidence.map((cited) => cited.source))].sort();
  return {
    id,
    other: incoming ? subject : object,
    confidence,
    inferred,
    source: sources[0],
    sources: sources.length,
  };
}

/** An entity's facts by direction and predicate, the stated and the surest first. */
function relationsOf(iri) {
  const { ends } = found(entities.get(whole(iri)));
  ends.sort((a, b) => a.fact.inferred - b.fact.inferred || b.fact.confidence - a.fact.confidence);
  return Map.groupBy(ends, ({ fact, incoming }) => `${incoming} ${fact.predicate.iri}`);
}

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** A test of whether some nodes have all the words between them. */
function matcher(q) {
  const words = fold(q).split(/\s+/);
  return (...nodes) =>
    words.every((word) => nodes.some((node) => (node.folded ??= fold(node.label)).includes(word)));
}

const answers = {
  about: () => ({ name: data.name, edit: false }),
  overview: () => data.overview,
  suggest({ q, limit }) {
    const fits = matcher(q);
    const fitting = [...entities.values()].filter(({ node }) => fits(node));
    return fitting
      .sort((a, b) => b.ends.length - a.ends.length)
      .slice(0, limit)
      .map(({ node }) => node);
  },
  search({ q, limit }) {
    const fits = matcher(q);
    const fitting = [...facts.values()].filter((fact) => fits(fact.subject, fact.predicate, fact.object));
    return { entities: answers.suggest({ q, limit }), facts: fitting.slice(0, limit), passages: [] };
  },
  entity({ iri }) {
    const relations = [...relationsOf(iri).values()].map((ends) => {
      const [{ fact, incoming }] = ends;
      return { predicate: fact.predicate, incoming, count: ends.length, ties: ends.slice(0, 6).map(tie) };
    });
    relations.sort((a, b) => a.incoming - b.incoming || a.predicate.label.localeCompare(b.predicate.label));
    const { node, ends } = entities.get(whole(iri));
    return { entity: node, facts: ends.length, relations };
  },
  related({ iri, predicate, incoming, offset, limit = 25 }) {
    const ends = relationsOf(iri).get(`${incoming} ${predicate}`);
    const next = offset + limit;
    return { items: ends.slice(offset, next).map(tie), next: next < ends.length ? next : null };
  },
  fact({ id }) {
    const fact = found(facts.get(id));
    return { ...fact, premises: fact.premises.map((id) => answers.fact({ id })) };
  },
};

export const served = false;
export const get = async (name, parameters) => answers[name](parameters);
export const post = async () => found();
