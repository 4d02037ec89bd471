// The frame around every view, and the move from one view to the next.

import { address, go, here } from "./address.js";
import { get } from "./api.js";
import { fill, h, set } from "./dom.js";
import { searchBox } from "./picker.js";
import { card, failure, heading } from "./widgets.js";

/** A view is an async function of its address's parameters and `{ about, signal }` that returns its content. */
export function start(views, menu) {
  const main = h("main", { tabindex: -1 });
  const links = Object.entries(menu).map(([view, name]) => h("a", { href: address(view) }, name));
  const finder = searchBox(go);
  const brand = h("a.brand", { href: address("overview") }, "factloom");
  const skip = h("button.skip", { onclick: () => main.focus() }, "Skip to the content");
  fill(document.body, h("header.top", skip, brand, h("nav", { "aria-label": "Views" }, links), finder), main);
  let showing = null;

  async function show() {
    const first = !showing;
    showing?.abort();
    const { signal } = (showing = new AbortController());
    set(main, { "aria-busy": "true" });
    const content = await render(views, signal).catch(trouble);
    if (signal.aborted) return;
    document.body.dataset.view = here().view;
    for (const link of links) set(link, { "aria-current": link.hash === address(here().view) && "page" });
    set(fill(main, content), { "aria-busy": false });
    document.title = `${main.querySelector("h1")?.textContent} · factloom`;
    finder.firstChild.value = "";
    scrollTo(0, 0);
    (main.querySelector("[autofocus]") ?? (first ? null : main))?.focus({ preventScroll: true });
  }

  addEventListener("hashchange", show);
  addEventListener("keydown", focusSearch);
  show();
}

async function render(views, signal) {
  const about = await get("about");
  const { view, parameters } = here();
  if (!Object.hasOwn(views, view)) throw new Error("There is no such page.");
  return views[view](parameters, { about, signal });
}

function focusSearch(event) {
  if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  [...document.querySelectorAll('input[aria-label="Search"]')].pop().focus();
}

function trouble(error) {
  if (error.status !== 401) return [heading("This cannot be shown"), failure(error)];
  const input = h("input", { type: "password", "aria-label": "Token", autofocus: true });
  const onsubmit = (event) => {
    event.preventDefault();
    go(here().view, { ...here().parameters, token: input.value });
  };
  return [
    heading(
      "This graph needs a token",
      "It is at the end of the link that “factloom serve” printed when it started.",
    ),
    card(null, h("form.controls", { onsubmit }, input, h("button.primary", "Open"))),
  ];
}
