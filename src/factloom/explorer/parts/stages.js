// A run's stages: as a graph, and on a timeline.

import { h, svg } from "./dom.js";
import { duration, number, shortened } from "./words.js";

const [WIDTH, HEIGHT, GAP] = [116, 62, 22];

const settled = (stage) => stage.computed + stage.reused + stage.failed + stage.skipped;

/** Draw the stages in layers: across if `room` is wide enough, else down. */
export function stageGraph({ stages, graph }, room) {
  const before = ancestors(Object.keys(stages), graph);
  const layers = [];
  for (const name of before.keys()) {
    const last = layers.findLastIndex((layer) => layer.some((other) => before.get(name).has(other)));
    (layers[last + 1] ??= []).push(name);
  }
  const across = layers.length * (WIDTH + GAP) * 0.75 <= room;
  const broadest = Math.max(...layers.map((layer) => layer.length));
  const at = (along, aside) =>
    (across ? [along, aside] : [aside, along]).map((n, axis) => n * ([WIDTH, HEIGHT][axis] + GAP));
  const places = new Map(
    layers.flatMap((layer, along) =>
      layer.map((name, n) => [name, at(along, n + (broadest - layer.length) / 2)]),
    ),
  );
  const direct = graph.filter(
    ([from, to]) => ![...before.get(to)].some((between) => before.get(between).has(from)),
  );
  const [width, height] = at(layers.length, broadest).map((size) => size - GAP + 4);
  return svg(
    "svg.stages",
    { viewBox: `-2 -2 ${width} ${height}`, width, role: "group", "aria-label": "The stages" },
    direct.map(([from, to]) => svg("path.link", { d: curve(places.get(from), places.get(to), across) })),
    [...places].map(([name, place]) => stageBox(name, stages[name], place)),
  );
}

/** For each stage, all that come before it. The map lists those first. */
function ancestors(names, edges) {
  const found = new Map();
  const of = (name) => {
    const direct = () => edges.filter(([, to]) => to === name).flatMap(([from]) => [from, ...of(from)]);
    return found.get(name) ?? found.set(name, new Set(direct())).get(name);
  };
  names.forEach(of);
  return found;
}

function curve([x, y], [toX, toY], across) {
  if (across)
    return `M${x + WIDTH} ${y + HEIGHT / 2}C${toX} ${y + HEIGHT / 2} ${x + WIDTH} ${toY + HEIGHT / 2} ${toX} ${toY + HEIGHT / 2}`;
  return `M${x + WIDTH / 2} ${y + HEIGHT}C${x + WIDTH / 2} ${toY} ${toX + WIDTH / 2} ${y + HEIGHT} ${toX + WIDTH / 2} ${toY}`;
}

function stageBox(name, stage, [x, y]) {
  const share = stage.items ? Math.min(settled(stage) / stage.items, 1) : 0;
  const counted = stage.status === "running" && stage.items > 1;
  const detail = counted ? `${number(settled(stage))} of ${number(stage.items)}` : stage.status;
  return svg(
    `g.stage.${stage.status}`,
    { transform: `translate(${x} ${y})`, role: "img", "aria-label": `${name}: ${detail}` },
    svg("title", [name, stage.reason].filter(Boolean).join(": ")),
    svg("rect", { width: WIDTH, height: HEIGHT, rx: 10 }),
    svg("text.name", { x: 12, y: 23 }, shortened(name, 12)),
    svg("text", { x: 12, y: 40 }, detail),
    svg("rect.done", { x: 12, y: 48, width: share * (WIDTH - 24), height: 4, rx: 2 }),
  );
}

export function timeline({ stages, started, seconds }) {
  const share = (time) => `${(100 * time) / (seconds || 1)}%`;
  const row = ([name, stage]) => {
    const taken = stage.status === "running" ? seconds - offset(stage) : stage.seconds;
    const counts = ["computed", "reused", "failed", "skipped"].filter(
      (kind) => stage[kind] && settled(stage) > 1,
    );
    const bar =
      stage.started && h(`i.${stage.status}`, { style: { left: share(offset(stage)), width: share(taken) } });
    const said =
      counts.map((kind) => `${number(stage[kind])} ${kind}`).join(", ") || stage.reason || stage.status;
    return h(
      "li",
      h("b", name),
      h("span.track", bar),
      h("span", stage.started && duration(taken)),
      h("span.quiet", said),
    );
  };
  const offset = (stage) => Math.min((new Date(stage.started) - new Date(started)) / 1000, seconds);
  return h("ol.timeline", Object.entries(stages).map(row));
}
