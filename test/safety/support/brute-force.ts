// A second opinion on the authority. It imports nothing: it samples poses, and measures polygon against polygon.

/** No point of the outline moves farther between two samples. */
export const STEP = 0.004;

export const placed = ([x, y, yaw], polygon) =>
  polygon.map(([u, v]) => [x + u * Math.cos(yaw) - v * Math.sin(yaw), y + u * Math.sin(yaw) + v * Math.cos(yaw)]);

export const oblong = (pose, [long, wide]) =>
  placed(pose, [
    [long / 2, wide / 2],
    [-long / 2, wide / 2],
    [-long / 2, -wide / 2],
    [long / 2, -wide / 2],
  ]);

const leftOf = (a, b, p) => (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);

function toSegment(p, a, b) {
  const dx = b[0] - a[0];
  const dy = b[1] - a[1];
  const t = Math.max(0, Math.min(1, ((p[0] - a[0]) * dx + (p[1] - a[1]) * dy) / (dx * dx + dy * dy)));
  const x = p[0] - a[0] - t * dx;
  const y = p[1] - a[1] - t * dy;
  return Math.sqrt(x * x + y * y);
}

function winds(polygon, p) {
  let winding = 0;
  for (let i = 0; i < polygon.length; i += 1) {
    const a = polygon[i];
    const b = polygon[(i + 1) % polygon.length];
    if (a[1] <= p[1] && b[1] > p[1] && leftOf(a, b, p) > 0) winding += 1;
    if (a[1] > p[1] && b[1] <= p[1] && leftOf(a, b, p) < 0) winding -= 1;
  }
  return winding !== 0;
}

export function polygonGap(p, q) {
  if (winds(p, q[0]) || winds(q, p[0])) return 0;
  let gap = Infinity;
  for (let i = 0; i < p.length; i += 1) {
    const a = p[i];
    const b = p[(i + 1) % p.length];
    for (let j = 0; j < q.length; j += 1) {
      const c = q[j];
      const d = q[(j + 1) % q.length];
      if (leftOf(a, b, c) > 0 !== leftOf(a, b, d) > 0 && leftOf(c, d, a) > 0 !== leftOf(c, d, b) > 0) return 0;
      gap = Math.min(gap, toSegment(a, c, d), toSegment(c, a, b));
    }
  }
  return gap;
}

/** How far one convex polygon must be shifted to leave another; minus the gap if they are apart. */
export function penetration(p, q) {
  const gap = polygonGap(p, q);
  if (gap > 0) return -gap;
  const overlaps = [p, q].flatMap((polygon) =>
    polygon.flatMap((a, i) => {
      const b = polygon[(i + 1) % polygon.length];
      const [own, other] = [p, q].map((each) =>
        each.map((c) => leftOf(a, b, c) / Math.hypot(b[0] - a[0], b[1] - a[1])),
      );
      return [Math.max(...own) - Math.min(...other), Math.max(...other) - Math.min(...own)];
    }),
  );
  return Math.min(...overlaps);
}

/** Every sampled pose of an action, with the speed and the turn rate that it asks for there. */
export function samples(action, start, radius) {
  const found = [];
  let [x, y, yaw] = start;
  const move = (length, angle, speed, turnRate = 0) => {
    const count = Math.max(1, Math.ceil((Math.abs(length) + Math.abs(angle) * radius) / STEP));
    found.push({ pose: [x, y, yaw], speed, turnRate });
    for (let done = 0; done < count; done += 1) {
      x += (length / count) * Math.cos(yaw + angle / count / 2);
      y += (length / count) * Math.sin(yaw + angle / count / 2);
      yaw += angle / count;
      found.push({ pose: [x, y, yaw], speed, turnRate });
    }
  };
  const face = (goal, speed) => move(0, Math.atan2(Math.sin(goal - yaw), Math.cos(goal - yaw)), speed, action.turnRate);
  if (action.type === 'jog') {
    const { speed, turnRate, duration } = action;
    move(speed * duration, turnRate * duration, Math.abs(speed), Math.abs(turnRate));
    return found;
  }
  for (const [leg, [toX, toY]] of action.path.entries()) {
    const speed = action.speeds?.[leg] ?? action.speed;
    face(Math.atan2(toY - y, toX - x) + (action.reverse ? Math.PI : 0), speed);
    move(Math.hypot(toX - x, toY - y) * (action.reverse ? -1 : 1), 0, speed, action.turnRate);
  }
  if (action.heading !== undefined) face(action.heading, 0);
  return found;
}

function cellsOf({ width, resolution, origin, cells }, meaningOf) {
  return [...cells].flatMap((value, index) => {
    const meaning = meaningOf(value);
    const middle = [((index % width) + 0.5) * resolution, (Math.floor(index / width) + 0.5) * resolution, 0];
    return meaning ? [{ ...meaning, polygon: placed(origin, oblong(middle, [resolution, resolution])) }] : [];
  });
}

/** Four thick walls around a rectangle that has a corner at `origin`. */
function fence(origin, long, wide) {
  const walls = [
    oblong([-50, wide / 2, 0], [100, 300]),
    oblong([long + 50, wide / 2, 0], [100, 300]),
    oblong([long / 2, -50, 0], [300, 100]),
    oblong([long / 2, wide + 50, 0], [300, 100]),
  ];
  return walls.map((wall) => ({ needsClearance: true, polygon: placed(origin, wall) }));
}

/** Everything on a site as polygons: those to keep clear of, and those with a limit. A closed zone's limit is -1. */
export function thingsOf(site, role) {
  const clear = (polygon) => ({ needsClearance: true, polygon });
  const { bounds, map, keepoutMask, speedMask } = site;
  const things = [
    ...site.obstacles.map(({ polygon }) => clear(polygon)),
    ...site.cartons.map(({ pose, size }) => clear(oblong(pose, size))),
    ...site.robots.slice(1).map(({ pose, footprint }) => clear(placed(pose, footprint))),
    ...site.zones.map((zone) => {
      if (zone.kind === 'keepout') return clear(zone.polygon);
      return zone.kind === 'restricted' && !zone.roles.includes(role) ? { ...zone, maxSpeed: -1 } : zone;
    }),
  ];
  if (bounds) things.push(...fence([...bounds[0], 0], bounds[1][0] - bounds[0][0], bounds[1][1] - bounds[0][1]));
  if (map) {
    things.push(...fence(map.origin, map.width * map.resolution, map.height * map.resolution));
    things.push(...cellsOf(map, (value) => value !== 0 && { needsClearance: true }));
  }
  if (keepoutMask) things.push(...cellsOf(keepoutMask, (value) => value > 0 && { needsClearance: true }));
  if (speedMask) {
    const limit = (value) => (value === 100 ? -1 : ((100 - value) / 100) * site.policy.maxSpeed);
    things.push(...cellsOf(speedMask.grid, (value) => value > 0 && { maxSpeed: limit(value) }));
  }
  return things.map((thing) => {
    const [xs, ys] = [0, 1].map((axis) => thing.polygon.map((point) => point[axis]));
    return { ...thing, x0: Math.min(...xs), x1: Math.max(...xs), y0: Math.min(...ys), y1: Math.max(...ys) };
  });
}

/** Gaps beyond this are not measured. */
export const FAR = 0.45;

/** The least gap to what needs clearance, and to a zone whose limit the action passes there. */
export function sweep(things, outline, action, start) {
  const radius = Math.max(...outline.flat().map(([x, y]) => Math.hypot(x, y)));
  const least = { gap: FAR, zoneGap: FAR };
  for (const { pose, speed, turnRate } of samples(action, start, radius)) {
    const parts = outline.map((part) => placed(pose, part));
    for (const thing of things) {
      const key = thing.needsClearance ? 'gap' : 'zoneGap';
      const dx = Math.max(thing.x0 - pose[0], pose[0] - thing.x1, 0);
      const dy = Math.max(thing.y0 - pose[1], pose[1] - thing.y1, 0);
      if (Math.sqrt(dx * dx + dy * dy) - radius >= least[key]) continue;
      if (!(thing.needsClearance || speed > thing.maxSpeed + 1e-9 || turnRate > thing.maxTurnRate)) continue;
      for (const part of parts) least[key] = Math.min(least[key], polygonGap(part, thing.polygon));
    }
    if (least.gap === 0 || least.zoneGap === 0) break;
  }
  return least;
}
