// A span of a source, highlighted in its text and, for a PDF, on a picture of its page.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { action } from "./widgets.js";

const STRIDE = 6000;

export async function reader(source, start, end) {
  const excerpt = await get("excerpt", { source, start, end, margin: start < end ? 1200 : STRIDE });
  const mark = excerpt.quote ? h("mark", excerpt.quote) : null;
  const text = h("div.text", { dir: "auto" }, excerpt.before, mark, excerpt.after);
  const earlier = further("Show earlier text", excerpt.start, 0, source, (read) => text.prepend(read));
  const later = further("Show later text", excerpt.end, excerpt.length, source, (read) => text.append(read));
  const sheet = h(
    "div.sheet",
    { tabindex: 0, role: "region", "aria-label": "The source's text" },
    earlier,
    text,
    later,
  );
  if (/\.(csv|tsv|xls.?|ods|ttl|nt|nq|trig|rdf|owl|jsonl?|jsonld)$/i.test(source)) text.classList.add("data");
  centre(sheet, mark);
  const mayBePdf = excerpt.page && /\.pdf$|^https?:/i.test(source);
  return h("div.reader", mayBePdf ? picture(source, start, end) : null, sheet);
}

/** A button that reads on from `edge` towards `goal`, and goes when it is there. */
function further(label, edge, goal, source, add) {
  if (edge === goal) return null;
  const button = action(label, async () => {
    const next = edge + Math.max(Math.min(goal - edge, STRIDE), -STRIDE);
    add(
      (await get("excerpt", { source, start: Math.min(edge, next), end: Math.max(edge, next), margin: 0 }))
        .quote,
    );
    edge = next;
    if (edge === goal) button.remove();
  });
  return button;
}

function picture(source, start, end) {
  const sheet = h("div.sheet.picture", { tabindex: 0, role: "region", "aria-label": "The page" });
  fill(sheet, h("p.empty", "Drawing the page…"));
  const draw = ({ page, image, boxes }) => {
    const marks = boxes.map((box) => {
      const [left, top, width, height] = box.map((share) => `${share * 100}%`);
      return h("span.highlight", { style: { left, top, width, height } });
    });
    const onload = () => centre(sheet, marks[0]);
    fill(sheet, h("div.page", h("img", { src: image, alt: `Page ${page} of ${source}`, onload }), marks));
  };
  const explain = (error) => sheet.replaceWith(h("p.quiet.aside", error.message));
  get("picture", { source, start, end }).then(draw, explain);
  return sheet;
}

/** Scroll a sheet to a mark once it has a size, and leave the window where it is. */
function centre(sheet, mark) {
  if (!mark) return;
  const watcher = new ResizeObserver(() => {
    sheet.scrollTop +=
      mark.getBoundingClientRect().top - sheet.getBoundingClientRect().top - sheet.clientHeight / 3;
  });
  watcher.observe(sheet);
}
