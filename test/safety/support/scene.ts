import { decide } from '../../../safety/decide.ts';
import { policySchema } from '../../../safety/schema/policy.ts';
import { baySchema, cartonSchema, robotSchema } from '../../../safety/schema/site.ts';
import { assumedAt, firstState } from '../../../src/state/assumed.ts';

export const OPERATOR = { name: 'olga', role: 'operator' };

/** Points from x, y, x, y, and so on. */
export const points = (...numbers) => numbers.flatMap((x, index) => (index % 2 === 0 ? [[x, numbers[index + 1]]] : []));
export const edge = points;
export const corners = (x0, y0, x1, y1) => points(x0, y0, x1, y0, x1, y1, x0, y1);

/** An obstacle or, with a kind, a zone. */
export const box = (id, x0, y0, x1, y1, more = {}) => ({ id, polygon: corners(x0, y0, x1, y1), ...more });

/** A wall across the way of a robot at the origin, whose front edge is at 0.35. */
export const wallAt = (x) => box('wall', x, -3, x + 0.01, 3);

/** A grid from rows of cells, top row first. */
export const gridOf = (rows, resolution = 1, origin = [0, 0, 0]) => ({
  width: rows[0].length,
  height: rows.length,
  resolution,
  origin,
  cells: Int8Array.from(rows.toReversed().flat()),
});

/** A 40 m square hall with a default robot at the origin. */
export function siteOf({ policy = {}, robot = {}, others = [], cartons = [], bays = [], ...rest } = {}) {
  return {
    name: 'hall',
    bounds: points(-20, -20, 20, 20),
    obstacles: [],
    zones: [],
    operators: [],
    robots: [{ id: 'r1', pose: [0, 0, 0], ...robot }, ...others].map((each) => robotSchema.parse(each)),
    cartons: cartons.map((carton) => cartonSchema.parse(carton)),
    bays: bays.map((bay) => baySchema.parse(bay)),
    policy: policySchema.parse(policy),
    ...rest,
  };
}

/** A carton of the default size, gripped in the middle of its near wall. */
export const LOAD = { id: 'L', size: [0.4, 0.3], grasp: [0.2, 0, 0] };

/** The state that `check` builds. Each of `readings` is merged into that reading; `undefined` takes it away. */
export function stateOf(site, { from, readings = {}, abilities, ...rest } = {}) {
  const [robot] = site.robots;
  const first = firstState(site, robot);
  const changed = { ...first, abilities: { ...first.abilities, ...abilities }, ...rest };
  const state = assumedAt(changed, robot, from ?? robot.pose, first.readings.camera.inView);
  for (const [sensor, change] of Object.entries(readings)) {
    state.readings[sensor] = change && { ...state.readings[sensor], ...change };
  }
  return state;
}

/** A site and a request from one flat description: `state`, `identity`, `now` and `approval`, and the site's parts. */
export function sceneOf(action, { state, identity = OPERATOR, now = 0, approval, ...parts } = {}) {
  const site = siteOf(parts);
  return { site, request: { state: stateOf(site, state), identity, action, now, approval } };
}

export function decision(action, scene) {
  const { site, request } = sceneOf(action, scene);
  return decide(site, request);
}

/** 'allow', or the names of the rules that object. */
export function ruling(action, scene) {
  const { verdict, violations } = decision(action, scene);
  return verdict === 'allow' ? verdict : violations.map(({ rule }) => rule).join(' ');
}

/** Rounds every number, so that a worked-out value can be compared with a written one. */
export const tidy = (value, digits = 6) =>
  JSON.parse(JSON.stringify(value, (_, each) => (typeof each === 'number' ? Number(each.toFixed(digits)) : each)));

/** Each violation as [rule, subject, value, limit, message]. */
export const objections = (action, scene) =>
  tidy(decision(action, scene).violations).map(({ rule, subject, value, limit, message }) => [
    rule,
    subject,
    value,
    limit,
    message,
  ]);

export const go = (path, speed = 0.5, more = {}) => ({ type: 'navigate', path, speed, ...more });
export const ahead = (x, speed = 0.5, more = {}) => go([[x, 0]], speed, { ...(x < 0 && { reverse: true }), ...more });
export const jog = (speed, turnRate = 0, duration = 1) => ({ type: 'jog', speed, turnRate, duration });
export const pick = (maxForce = 100, more = {}) => ({ type: 'pick', target: 'C', maxForce, ...more });
export const probe = (maxForce = 20, more = {}) => ({ type: 'probe', target: 'C', distance: 0.002, maxForce, ...more });
export const place = (more = {}) => ({ type: 'place', bay: 'B', ...more });
export const selfCheck = (subject) => ({ type: 'selfCheck', subject });
export const RETRACT = { type: 'retract' };

/** Its near wall is 0.3 m ahead of the front edge. */
export const CARTON = { id: 'C', pose: [0.85, 0, 0] };
export const BAY = { id: 'B', pose: [1, 0, 0] };
