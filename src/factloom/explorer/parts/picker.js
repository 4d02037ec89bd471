// A text box that offers entities as one types.

import { get } from "./api.js";
import { fill, h, set } from "./dom.js";
import { typeTag } from "./facts.js";

let made = 0;

/** `onPick` gets the chosen entity. On Enter with none chosen, `onWords` gets the text, or the first is taken. */
export function picker({ label, placeholder, value = "", onPick, onWords }) {
  const id = `choices-${++made}`;
  const list = h("ul.choices", {
    id,
    role: "listbox",
    "aria-label": label,
    onmousedown: (e) => e.preventDefault(),
  });
  const input = h("input", {
    type: "search",
    role: "combobox",
    autocomplete: "off",
    spellcheck: "false",
    value,
  });
  set(input, { placeholder, "aria-label": label, "aria-controls": id, "aria-autocomplete": "list" });
  let [offered, active, asked] = [[], -1, 0];

  function show(entities, chosen = -1) {
    [offered, active] = [entities, chosen];
    const option = (entity, n) =>
      h(
        "li",
        {
          id: `${id}-${n}`,
          role: "option",
          "aria-selected": String(n === active),
          onclick: () => pick(entity),
        },
        h("span", { dir: "auto" }, entity.label),
        typeTag(entity),
      );
    fill(list, offered.map(option));
    set(input, {
      "aria-expanded": String(offered.length > 0),
      "aria-activedescendant": active >= 0 && `${id}-${active}`,
    });
  }

  function close() {
    asked += 1;
    show([]);
  }

  function pick(entity) {
    close();
    input.value = entity.label;
    onPick(entity);
  }

  async function offer() {
    const mine = ++asked;
    const entities = input.value.trim()
      ? await get("suggest", { q: input.value, limit: 8 }).catch(() => [])
      : [];
    if (mine === asked) show(entities);
  }

  async function enter() {
    if (active >= 0) return pick(offered[active]);
    if (onWords) {
      close();
      return input.value.trim() && onWords(input.value.trim());
    }
    await offer();
    if (offered.length) pick(offered[0]);
  }

  const move = (step) => show(offered, ((active + 1 + step + offered.length + 1) % (offered.length + 1)) - 1);
  const keys = { ArrowDown: () => move(1), ArrowUp: () => move(-1), Escape: close, Enter: enter };
  const onkeydown = (event) => {
    if (!keys[event.key] || event.isComposing) return;
    event.preventDefault();
    keys[event.key]();
  };
  set(input, { oninput: offer, onblur: close, onkeydown });
  close();
  return h("div.picker", input, list);
}

export const searchBox = (go, value) =>
  picker({
    label: "Search",
    placeholder: "Search the graph…",
    value,
    onPick: ({ iri }) => go("entity", { iri }),
    onWords: (q) => go("search", { q }),
  });
