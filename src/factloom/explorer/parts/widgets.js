// Pieces that any view may use.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { number } from "./words.js";

export const heading = (title, lead) => h("header.heading", h("h1", title), lead && h("p.lead", lead));
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const empty = (...content) => h("p.empty", content);
export const failure = (error) => h("p.failure", { role: "alert" }, error.message);

export const table = (header, rows) =>
  h(
    "div.scrolls",
    { tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          header.map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );

/** Rows of a label and an amount, each with a bar of its share of the largest. */
export function bars(rows) {
  const largest = Math.max(...rows.map(([, amount]) => amount));
  const bar = (amount) => h("i", { style: { width: `${(100 * amount) / largest}%` } });
  return h(
    "ol.bars",
    rows.map(([label, amount]) => h("li", h("span", label), h("b", number(amount)), bar(amount))),
  );
}

/** A button that waits for its work, and says beside itself if that fails. */
export function action(label, work) {
  const said = h("span");
  let busy = false;
  const onclick = async () => {
    if (busy) return;
    busy = true;
    fill(said, h("span.quiet", { role: "status" }, " Working…"));
    await work().then(
      () => fill(said),
      (error) => fill(said, failure(error)),
    );
    busy = false;
  };
  return h("span.action", h("button", { type: "button", onclick }, label), said);
}

/** Show a first page of the API's answer in `list`, and a button that adds each next page. */
export function paged(list, name, parameters, first, draw, label = () => "Show more") {
  const footer = h("div.more");
  const add = ({ items, next }) => {
    const drawn = items.map(draw);
    list.append(...drawn);
    const more = async () =>
      add(await get(name, { ...parameters, offset: next }))
        ?.querySelector("a")
        ?.focus();
    fill(footer, next != null && action(label(next), more));
    return drawn[0];
  };
  add(first);
  return [list, footer];
}
