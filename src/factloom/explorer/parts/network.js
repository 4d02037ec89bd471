// Entities and facts as a drawing that grows when an entity is clicked.
// Facts that share an entity and a relation share one label, which keeps the picture clear around a hub.

import { address, go } from "./address.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { drawing } from "./drawing.js";
import { hue, nodeLink } from "./facts.js";
import { failure } from "./widgets.js";
import { count, number, shortened } from "./words.js";

const MOST_BOXES = 240;
const ADDED_AT_ONCE = 5;
const HINT = "Click a name to see more, or a relation for its source. Drag to move.";

export function network(label) {
  const picture = drawing(label);
  const caption = h("figcaption", { "aria-live": "polite" }, HINT);
  const [boxes, links, drawn, linked] = [new Map(), new Map(), new Set(), new Set()];

  const box = (key, make) => boxes.get(key) ?? boxes.set(key, { key, ...make() }).get(key);
  const show = () => picture.show([...boxes.values()], [...links.values()]);

  /** A value belongs to one fact, so that two people born in one year are not drawn as linked. */
  function nodeBox(node, id) {
    const activate = () => (node.iri ? grow(() => expand(node)) : go("fact", { id }));
    const title = node.type ? `${node.label} (${node.type})` : node.label;
    return box(node.iri ?? id, () => ({
      text: shortened(node.label, 24),
      title,
      classes: `box ${hue(node)}`,
      activate,
    }));
  }

  function addTie(entity, relation, { id, other, inferred }) {
    if (drawn.has(id)) return;
    drawn.add(id);
    linked.add(`${entity.iri} ${other.iri}`).add(`${other.iri} ${entity.iri}`);
    const { predicate, incoming } = relation;
    const near = nodeBox(entity, id);
    const joint = box(`${near.key} ${incoming} ${predicate.iri}`, () => ({
      classes: "box relation",
      shown: 0,
    }));
    joint.shown += 1;
    joint.total = Math.max(relation.count ?? 0, joint.total ?? 0, joint.shown);
    joint.text =
      shortened(predicate.label, 24) + (joint.total > joint.shown ? ` · ${number(joint.total)}` : "");
    joint.title = `${predicate.label}: ${count(joint.total, "fact")}`;
    joint.activate = () =>
      joint.total > 1 ? grow(() => widen(entity, relation, joint)) : go("fact", { id });
    const [from, to] = incoming ? [nodeBox(other, id), near] : [near, nodeBox(other, id)];
    const style = inferred ? "link inferred" : "link";
    for (const link of [
      [from, joint, style],
      [joint, to, `${style} arrow`],
    ]) {
      const key = `${link[0].key} ${link[1].key}`;
      if (!links.has(key)) links.set(key, link);
    }
  }

  /** Two entities get one link here, however many facts they share. */
  function addProfile({ entity, relations }, most) {
    const goal = drawn.size + most;
    for (const [relation, tie] of spread(relations)) {
      if (drawn.size < goal && !linked.has(`${entity.iri} ${tie.other.iri ?? tie.id}`))
        addTie(entity, relation, tie);
    }
  }

  async function expand(node) {
    const profile = await get("entity", { iri: node.iri });
    addProfile({ ...profile, entity: node }, ADDED_AT_ONCE);
    const open = h("a", { href: address("entity", { iri: node.iri }) }, "Open its page");
    return [nodeLink(node), ` has ${count(profile.facts, "fact")}. `, open];
  }

  async function widen(entity, relation, joint) {
    const { predicate, incoming } = relation;
    const page = await get("related", {
      iri: entity.iri,
      predicate: predicate.iri,
      incoming,
      offset: 0,
      limit: joint.shown + ADDED_AT_ONCE,
    });
    for (const tie of page.items) addTie(entity, relation, tie);
    return ["Its page lists each of these facts with its source: ", nodeLink(entity)];
  }

  async function grow(work) {
    const full = "The picture is full. Open an entity's page to go on from there.";
    fill(caption, boxes.size < MOST_BOXES ? await work().catch(failure) : full);
    show();
  }

  const element = h("figure.network", picture.element, caption);
  const stress = (nodes) => nodes.forEach((node) => (nodeBox(node).classes += " key"));
  return {
    /** Draw an entity with up to `most` of its facts. */
    around(profile, most) {
      stress([profile.entity]);
      addProfile(profile, most);
      show();
      return element;
    },
    /** Draw some facts, with the `key` entities standing out. */
    of(facts, key) {
      stress(key);
      const isKey = (node) => key.some(({ iri }) => iri === node.iri);
      for (const { subject, predicate, object, id, inferred } of facts) {
        const incoming = isKey(object) && !isKey(subject);
        const [entity, other] = incoming ? [object, subject] : [subject, object];
        addTie(entity, { predicate, incoming }, { id, other, inferred });
      }
      show();
      return element;
    },
  };
}

/** Each relation's first fact, then each one's second, and so on: stated before inferred, things before values. */
function spread(relations) {
  const ranked = relations.flatMap((relation) =>
    relation.ties.map((tie, n) => [
      relation,
      tie,
      n + 3 * tie.inferred + (tie.other.iri ? 0 : 1.5) - tie.confidence / 2,
    ]),
  );
  return ranked.sort((a, b) => a[2] - b[2]);
}
