// A picture of labelled boxes and the arrows between them, to drag, pan and zoom.

import { fill, h, set, svg } from "./dom.js";
import { arrange, bounds } from "./layout.js";

const MARGIN = 12;
const LEAST_READABLE = 0.72;
const GLIDE_MS = matchMedia("(prefers-reduced-motion)").matches ? 1 : 350;
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** `show(boxes, links)` draws boxes `{ text, title, classes, activate }` and links `[from, to, classes]`. */
export function drawing(label) {
  const [lines, shapes] = [svg("g"), svg("g")];
  const head = {
    id: "arrow",
    viewBox: "0 0 8 8",
    refX: 8,
    refY: 4,
    markerWidth: 6,
    markerHeight: 6,
    orient: "auto",
  };
  const canvas = svg(
    "svg",
    { role: "group", "aria-label": label },
    svg("marker", head, svg("path", { d: "M0 0L8 4L0 8z" })),
  );
  canvas.append(lines, shapes);
  const camera = { x: 0, y: 0, scale: 1 };
  let [boxes, links] = [[], []];

  function paint() {
    const [width, height] = [canvas.clientWidth / camera.scale, canvas.clientHeight / camera.scale];
    set(canvas, { viewBox: `${camera.x - width / 2} ${camera.y - height / 2} ${width} ${height}` });
    for (const box of boxes) set(box.shape, { transform: `translate(${box.x} ${box.y})` });
    links.forEach(([from, to], n) => set(lines.children[n], { d: `M${edge(from, to)}L${edge(to, from)}` }));
  }

  function fit() {
    const { x, y, width, height } = bounds(boxes);
    const scales = [(canvas.clientWidth - 2 * MARGIN) / width, (canvas.clientHeight - 2 * MARGIN) / height];
    Object.assign(camera, { x, y, scale: Math.min(...scales, 1.15) });
  }

  function move(thing, dx, dy) {
    Object.assign(thing, { x: thing.x + dx / camera.scale, y: thing.y + dy / camera.scale, pinned: true });
    paint();
  }

  function settle() {
    if (!canvas.clientWidth || !boxes.length) return;
    for (const box of boxes) if (!box.shape) shapes.append((box.shape = shape(box, move)));
    for (const box of boxes) dress(box);
    fill(
      lines,
      links.map(([, , classes]) => svg("path", { class: classes })),
    );
    const before = [camera, ...boxes].map((thing) => ({ ...thing }));
    const isNew = boxes.map((box) => box.x === undefined);
    if (isNew.includes(true)) arrange(boxes, links, canvas.clientWidth / canvas.clientHeight);
    fit();
    if (!isNew.includes(false)) return paint();
    if (isNew.includes(true) && camera.scale < LEAST_READABLE) {
      const { x, y } = bounds(boxes.filter((_, n) => isNew[n]));
      Object.assign(camera, { x, y, scale: LEAST_READABLE });
    }
    glide([camera, ...boxes], before, paint);
  }

  const control = (text, name, change) =>
    h(
      "button",
      { type: "button", "aria-label": name, title: name, onclick: () => (change(), paint()) },
      text,
    );
  const controls = [
    control("+", "Zoom in", () => (camera.scale *= 1.3)),
    control("−", "Zoom out", () => (camera.scale /= 1.3)),
    control("Fit", "Fit the picture", fit),
  ];
  draggable(canvas, (dx, dy) => move(camera, -dx, -dy));
  new ResizeObserver(settle).observe(canvas);
  const show = (newBoxes, newLinks) => {
    [boxes, links] = [newBoxes, newLinks];
    settle();
  };
  return { element: h("div.drawing", canvas, h("div.zoom", controls)), show };
}

function shape(box, move) {
  const onkeydown = (event) => {
    if (event.key === "Enter" || event.key === " ") box.activate();
    else if (ARROW_KEYS[event.key]) move(box, ...ARROW_KEYS[event.key].map((way) => way * 16));
    else return;
    event.preventDefault();
  };
  const group = svg("g", { tabindex: 0, role: "button", onkeydown }, svg("title"), svg("rect"), svg("text"));
  draggable(
    group,
    (dx, dy) => move(box, dx, dy),
    () => box.activate(),
  );
  return group;
}

/** Give a box's shape its present text and classes, and the size that they need. */
function dress(box) {
  const [title, rect, text] = box.shape.children;
  set(box.shape, { class: box.classes, "aria-label": box.title });
  fill(title, box.title);
  const small = box.classes.includes("relation");
  box.width = fill(text, box.text).getComputedTextLength() + (small ? 10 : 22);
  box.height = small ? 18 : 28;
  set(rect, {
    x: -box.width / 2,
    y: -box.height / 2,
    width: box.width,
    height: box.height,
    rx: box.height / 2,
  });
}

/** The point where the line from a box's middle to another's leaves it. */
function edge(box, other) {
  const [dx, dy] = [other.x - box.x, other.y - box.y];
  const share = Math.min(box.width / 2 / Math.abs(dx), box.height / 2 / Math.abs(dy), 1);
  return [box.x + dx * share, box.y + dy * share];
}

function draggable(element, onMove, onClick) {
  let [last, travelled] = [null, 0];
  const onpointerdown = (event) => {
    if (event.button) return;
    [last, travelled] = [event, 0];
    element.setPointerCapture(event.pointerId);
    event.stopPropagation();
  };
  const onpointermove = (event) => {
    if (!last) return;
    const step = [event.clientX - last.clientX, event.clientY - last.clientY];
    [last, travelled] = [event, travelled + Math.hypot(...step)];
    if (travelled > 4) onMove(...step);
  };
  const onclick = () => travelled <= 4 && onClick?.();
  set(element, { onpointerdown, onpointermove, onclick, onlostpointercapture: () => (last = null) });
}

/** Move things from where they were to where they now are. */
function glide(things, before, paint) {
  const after = things.map((thing) => ({ ...thing }));
  const began = performance.now();
  const frame = () => {
    const share = 1 - (1 - Math.min((performance.now() - began) / GLIDE_MS, 1)) ** 3;
    things.forEach((thing, n) => {
      for (const key of ["x", "y", "scale"])
        thing[key] = after[n][key] + ((before[n][key] ?? after[n][key]) - after[n][key]) * (1 - share);
    });
    paint();
    if (share < 1) requestAnimationFrame(frame);
  };
  frame();
}
