// Place boxes so that their distances follow the links between them, and none covers another.
// A box has x, y, width and height; one that is `pinned` stays where it is.

const STEP = 66;
const GAP = 9;
const ROUNDS = 40;

/** Boxes that have a place keep near it, so that the picture stays familiar as it grows. */
export function arrange(boxes, links, aspect) {
  const random = seeded();
  const stretch = aspect > 0.9 ? 1.55 : 0.85; // labels are wide, so a step across is longer where there is room
  const fresh = boxes.every((box) => box.x === undefined);
  const pairs = distances(boxes, links);
  for (const box of boxes) if (box.x !== undefined) box.x /= stretch;
  for (const box of boxes) if (box.x === undefined) dropNear(box, links, random);
  relax(pairs, fresh ? 60 : 1.5, random);
  if (fresh) turnToFit(boxes, aspect / stretch);
  for (const box of boxes) box.x *= stretch;
  for (let round = 0; round < 300 && separate(pairs); round++);
}

export function bounds(boxes) {
  const edges = (axis, size) =>
    boxes.flatMap((box) => [box[axis] - box[size] / 2, box[axis] + box[size] / 2]);
  const [xs, ys] = [edges("x", "width"), edges("y", "height")];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

function seeded(state = 1) {
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

function dropNear(box, links, random) {
  const placed = links
    .filter((link) => link.includes(box))
    .flat()
    .find((end) => end.x !== undefined);
  box.x = (placed?.x ?? 0) + (random() - 0.5) * STEP;
  box.y = (placed?.y ?? 0) + (random() - 0.5) * STEP;
}

/** Every pair of boxes, with the number of links between them. */
function distances(boxes, links) {
  const near = new Map(boxes.map((box) => [box, []]));
  for (const [a, b] of links) {
    near.get(a).push(b);
    near.get(b).push(a);
  }
  const apart = Math.sqrt(boxes.length) + 1;
  return boxes.flatMap((a, n) => {
    const hops = new Map([[a, 0]]);
    for (const [box, far] of hops)
      for (const next of near.get(box)) if (!hops.has(next)) hops.set(next, far + 1);
    return boxes.slice(n + 1).map((b) => ({ a, b, hops: hops.get(b) ?? apart }));
  });
}

/** Stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2018). */
function relax(pairs, firstRate, random) {
  for (let round = 0; round < ROUNDS; round++) {
    const rate = firstRate * (0.02 / firstRate) ** (round / (ROUNDS - 1));
    for (let n = 0; n < pairs.length; n++) {
      const pick = n + Math.floor(random() * (pairs.length - n));
      [pairs[n], pairs[pick]] = [pairs[pick], pairs[n]];
      const { a, b, hops } = pairs[n];
      const [dx, dy] = [b.x - a.x, b.y - a.y];
      const length = Math.hypot(dx, dy) || 1;
      const share = (Math.min(rate / hops ** 2, 1) * (hops * STEP - length)) / length / 2;
      push(a, b, dx * share, dy * share);
    }
  }
}

function push(a, b, dx, dy) {
  if (!a.pinned) [a.x, a.y] = [a.x - dx, a.y - dy];
  if (!b.pinned) [b.x, b.y] = [b.x + dx, b.y + dy];
}

/** Turn the picture to the angle at which it fills a frame best, with its first box towards the top left. */
function turnToFit(boxes, aspect) {
  const turned = (angle) => {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return boxes.map(({ x, y }) => ({
      x: x * cos - y * sin,
      y: x * sin + y * cos,
      width: STEP,
      height: STEP,
    }));
  };
  const room = (points) => {
    const { x, y, width, height } = bounds(points);
    return Math.max(width / aspect, height) + (points[0].x - x + points[0].y - y) / 100;
  };
  const choices = Array.from({ length: 72 }, (_, n) => turned((n * Math.PI) / 36));
  const best = choices.reduce((a, b) => (room(b) < room(a) ? b : a));
  boxes.forEach((box, n) => Object.assign(box, { x: best[n].x, y: best[n].y }));
}

/** Move overlapping boxes apart the shorter way, and say whether there were any. */
function separate(pairs) {
  let moved = false;
  for (const { a, b, hops } of pairs) {
    const gap = hops === 1 ? 2.5 * GAP : GAP; // a link needs room for its arrow
    const across = (a.width + b.width) / 2 + gap - Math.abs(b.x - a.x);
    const down = (a.height + b.height) / 2 + gap - Math.abs(b.y - a.y);
    if (across <= 1 || down <= 1) continue;
    if (across < down) push(a, b, (b.x < a.x ? -across : across) / 2, 0);
    else push(a, b, 0, (b.y < a.y ? -down : down) / 2);
    moved = true;
  }
  return moved;
}
