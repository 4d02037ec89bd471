// The controls that overrule the graph. They appear only when the server may edit.

import { go, here, refresh } from "./address.js";
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { picker } from "./picker.js";
import { action, card } from "./widgets.js";

const notice = h("div.notice", { role: "status" });

/** Make a decision, move on with `then`, and offer to take it back. */
async function decide(kind, about, done, then = refresh) {
  const from = here();
  const version = await post("correct", { kind, about });
  const undo = action("Undo", async () => {
    await post("correct", { kind, about, undo: true });
    fill(notice);
    go(from.view, from.parameters);
  });
  const outcome = version ? `This is version ${version.id}.` : "The next build applies it.";
  document.body.append(
    fill(notice, `${done} ${outcome}`, undo, h("button", { onclick: () => fill(notice) }, "Close")),
  );
  then();
}

export const preference = (fact) => action("Prefer", () => decide("prefer", [fact.id], "Preferred."));

export function rejection(fact) {
  const leave = () => (here().view === "fact" ? go("overview") : refresh());
  return action("Reject", () => decide("reject", [fact.id], "Rejected.", leave));
}

export function mergeAndSplit(entity) {
  const confirm = h("div.controls");
  const offer = (other) =>
    fill(
      confirm,
      `Is “${other.label}” the same as “${entity.label}”?`,
      action("Merge", () => decide("same", [entity.iri, other.iri], "Merged.")),
    );
  const split = (label) =>
    action(`Split off “${label}”`, () => decide("different", [entity.label, label], "Split."));
  const others = new Set(entity.names.map(({ label }) => label).filter((label) => label !== entity.label));
  return card(
    "Correct this entity",
    picker({ label: "Merge with", placeholder: "Merge with…", onPick: offer }),
    confirm,
    others.size > 0 && h("div.controls", [...others].map(split)),
  );
}
