// What `api.js` would fetch, answered from the data inside an exported file.

const data = JSON.parse(document.getElementById("graph").textContent);
const facts = new Map();
const profiles = new Map();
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
  tie(fact, subject, object, false);
  tie(fact, object, subject, true);
}

function tie({ id, predicate, confidence, inferred, evidence }, end, other, incoming) {
  if (!end.iri) return;
  const iri = data.joined[end.iri] ?? end.iri;
  if (!profiles.has(iri)) profiles.set(iri, { entity: end, facts: 0, relations: new Map() });
  const profile = profiles.get(iri);
  if (iri === end.iri) profile.entity = end;
  const key = `${incoming} ${predicate.iri}`;
  if (!profile.relations.has(key)) profile.relations.set(key, { predicate, incoming, ties: [] });
  const sources = [...new Set(evidence.map((cited) => cited.source))].sort();
  profile.relations
    .get(key)
    .ties.push({ id, other, confidence, inferred, source: sources[0], sources: sources.length });
  profile.facts += 1;
}

function found(value) {
  if (!value) throw new Error("This file does not hold that. Search for it by name.");
  return value;
}

const profileOf = (iri) => found(profiles.get(data.joined[iri] ?? iri));
const surest = (ties) => ties.sort((a, b) => a.inferred - b.inferred || b.confidence - a.confidence);
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const hasAll = (q) => (text) =>
  fold(q)
    .split(/\s+/)
    .every((word) => fold(text).includes(word));
const said = (fact) => `${fact.subject.label} ${fact.predicate.label} ${fact.object.label}`;

const answers = {
  about: () => ({ name: data.name, edit: false }),
  overview: () => data.overview,
  suggest: ({ q, limit }) =>
    [...profiles.values()]
      .filter((profile) => hasAll(q)(profile.entity.label))
      .sort((a, b) => b.facts - a.facts)
      .slice(0, limit)
      .map((profile) => profile.entity),
  search: ({ q, limit }) => ({
    entities: answers.suggest({ q, limit }),
    facts: [...facts.values()].filter((fact) => hasAll(q)(said(fact))).slice(0, limit),
    passages: [],
  }),
  entity({ iri }) {
    const relations = [...profileOf(iri).relations.values()]
      .map((relation) => ({
        ...relation,
        count: relation.ties.length,
        ties: surest(relation.ties).slice(0, 6),
      }))
      .sort((a, b) => a.incoming - b.incoming || a.predicate.label.localeCompare(b.predicate.label));
    return { ...profileOf(iri), relations };
  },
  related({ iri, predicate, incoming, offset, limit = 25 }) {
    const ties = surest(profileOf(iri).relations.get(`${incoming} ${predicate}`).ties);
    return {
      items: ties.slice(offset, offset + limit),
      next: offset + limit < ties.length ? offset + limit : null,
    };
  },
  fact: ({ id }) => ({
    ...found(facts.get(id)),
    premises: facts.get(id).premises.map((id) => answers.fact({ id })),
  }),
};

export const served = false;
export const get = async (name, parameters) => answers[name](parameters);
export const post = async () => found();
