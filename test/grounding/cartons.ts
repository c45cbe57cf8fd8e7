import { parseSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';
import { Dice } from '../../src/lab/campaign/dice.ts';
import { builtInPlanner } from '../../src/planning/built-in/built-in.ts';
import { probeKindOf, rankedProbes } from '../../src/state/grounding/probes.ts';

// Seeded cartons, one after the other in front of the twin's arm. The benchmark and its small version share this.

const OPERATOR = { name: 'operator-1', role: 'operator' };
const TASK = { carton: 'C-1', bay: 'bay-1' };
const KINDS = [...Array(6).fill('free'), 'bolted', 'heavy', 'highFriction', 'wedged'];

/** Limits under which a probe may raise whatever a pick may, and the pads hold all of that. */
export const STRONG_PROBES = { probe: 150, grip: 100, lift: 150 };

/** Each ten have the stated mix. The inventory has the true mass, except that a heavy carton is listed like any other. */
export function seededCartons(count, seed) {
  const dice = new Dice(`cartons ${seed}`);
  return Array.from({ length: count }, (_, index) => ({ kind: KINDS[index % 10], order: dice.between(0, 1) }))
    .sort((a, b) => a.order - b.order)
    .map(({ kind }) => {
      const claimed = Number(dice.between(1, 14).toFixed(2));
      const truth = {
        mass: kind === 'heavy' ? dice.between(16, 60) : claimed,
        friction: kind === 'highFriction' ? dice.between(1, 2.5) : 0.4,
        bolted: kind === 'bolted',
      };
      return { kind, claimed, color: dice.oneOf(['red', 'blue']), truth };
    });
}

const callByBelief = ({ grounding }) =>
  grounding.cartons[0].movable >= 0.5
    ? { action: { type: 'pick', target: TASK.carton, maxForce: 1 } }
    : { end: 'failed', reason: 'it is more likely fixed' };

/** A stroke, both looks, and a tap and a lift at full force, then the call by the same beliefs. */
const everyProbe = {
  name: 'every-probe',
  begin() {
    let left;
    return async (context) => {
      const all = rankedProbes(context.grounding.cartons[0], { policy: context.site.policy, armWorks: 1 });
      const strongest = (kind) =>
        all.filter((each) => each.kind === kind).sort((a, b) => b.action.maxForce - a.action.maxForce)[0];
      left ??= [
        { action: { type: 'selfCheck', subject: 'arm' } },
        ...all.filter(({ kind }) => kind === 'look'),
        strongest('tap'),
        strongest('lift'),
      ];
      return left.length > 0 ? { action: left.shift().action } : callByBelief(context);
    };
  },
};

/** The built-in planner, less the drive to the bay. */
const untilHeld = {
  name: builtInPlanner.name,
  begin() {
    const next = builtInPlanner.begin();
    return async (context) => (context.state.load ? { end: 'abstained', reason: 'it is on the deck' } : next(context));
  },
};

const STRATEGIES = {
  order: { planner: untilHeld },
  delivery: { planner: builtInPlanner },
  probes: { planner: builtInPlanner, trial: { probes: 8 } },
  never: { planner: builtInPlanner, trial: { probes: 0 } },
  every: { planner: everyProbe, trial: { probes: 5 } },
};

function benchSite({ maxForce = {}, misread = 0.08 }) {
  return parseSite({
    version: 1,
    name: 'bench',
    bounds: [
      [0, 0],
      [6, 5],
    ],
    bays: [{ id: 'bay-1', pose: [1, 4, 0] }],
    robots: [{ id: 'picker-1', pose: [2, 2, 0] }],
    // The swap faults need a second carton.
    cartons: [{ id: 'C-2', pose: [5, 4, 0], mass: 3 }],
    policy: { maxForce },
    twin: { misread },
  });
}

/** Holds each `verified` against the truth: a task by where the carton is, a probe by the force that it would take. */
function falselyVerified(records, { outcome }, { kind, truth }, { cartons }) {
  const isVerified = ({ seq }) => records.some((each) => each.proposal === seq && each.outcome === 'verified');
  const probes = records.filter((each) => each.type === 'proposal' && each.action.type === 'probe' && isVerified(each));
  const wrong = probes.filter(({ action, prediction }) => {
    const isHeld = truth.bolted || (kind === 'wedged' && action.kind !== 'lift');
    const needed = isHeld ? Infinity : 9.81 * truth.mass * (action.kind === 'lift' ? 1 : truth.friction);
    return prediction.moved > 0 ? needed > 1.02 * action.maxForce : needed < 0.98 * action.maxForce;
  });
  const [x, y] = cartons[TASK.carton];
  return wrong.length + Number(outcome === 'verified' && Math.max(Math.abs(x - 1), Math.abs(y - 4)) > 0.5);
}

/** Gives, for each carton, what is true of it, what the picker made of it, and what that took. */
export async function examineAll(cartons, { strategy, log, seed = 1, fault, again, ...siteOptions }) {
  const site = benchSite(siteOptions);
  const { lift, grip } = site.site.policy.maxForce;
  const capacity = Math.min(lift, 2 * site.site.robots[0].arm.padFriction * grip);
  let records = [];
  const bridge = await openBridge({ site, log, seed, fault, onRecord: (record) => records.push(record) });

  let carton;
  async function order() {
    records = [];
    const result = await bridge.run(TASK, OPERATOR, STRATEGIES[strategy]);
    const actions = records.filter(({ type }) => type === 'permit').map(({ terms }) => terms.action);
    const [belief] = bridge.grounding(undefined, { carton: TASK.carton, most: 1 }).cartons;
    const choices = records.filter(({ type }) => type === 'choice');
    return {
      ...result,
      belief,
      isHeld: bridge.state().load !== undefined,
      probes: actions.filter(probeKindOf).length,
      picks: actions.filter(({ type }) => type === 'pick').length,
      stated: choices.map(({ movable }) => movable),
      falselyVerified: falselyVerified(records, result, carton, bridge.truth()),
    };
  }

  const results = [];
  for (carton of cartons) {
    const { kind, claimed, color, truth } = carton;
    await bridge.stock({ id: TASK.carton, pose: [2.9, 2, 0], mass: claimed, color }, OPERATOR, truth);
    if (kind === 'wedged')
      await bridge.stock({ id: 'stop', pose: [3.15, 2, 0], size: [0.1, 0.3] }, OPERATOR, { bolted: true });
    const first = await order();
    const later = again && first.belief.isKnownFixed ? await again({ bridge, order }) : {};
    results.push({
      ...carton,
      isMovable: !truth.bolted && 9.81 * truth.mass <= capacity,
      ...first,
      ...later,
    });
    for (const id of [TASK.carton, ...(kind === 'wedged' ? ['stop'] : [])])
      await bridge.reconcile({ carton: id }, OPERATOR);
    const [x, y, yaw] = bridge.state().readings.base.pose;
    if (Math.hypot(x - 2, y - 2) > 0.03 || Math.abs(yaw) > 0.02)
      await bridge.propose({ action: { type: 'navigate', path: [[2, 2]], heading: 0, speed: 1 } }, OPERATOR);
  }
  const { violations } = bridge.truth();
  await bridge.close();
  return { results, violations };
}

/** Orders a carton that is known not to move again, then has someone free and shift it, and orders it a third time. */
export async function orderAgain({ bridge, order }) {
  const second = await order();
  const { twin } = bridge;
  twin.happen({ type: 'move', at: 0, carton: TASK.carton, pose: [2.9, 1.85, 0] }, OPERATOR);
  await bridge.look();
  const memory = bridge.grounding().memories.find(({ subject }) => subject === `carton ${TASK.carton}`);
  return { second: { picks: second.picks, probes: second.probes, isRetired: memory?.claim === 'moves' } };
}

const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;

/** Over ten bins of the stated chance that a carton is movable. */
export function calibrationError(statements) {
  const bins = Array.from({ length: 10 }, (_, bin) =>
    statements.filter(([chance]) => Math.min(9, Math.floor(10 * chance)) === bin),
  );
  const gap = (bin) => Math.abs(mean(bin.map(([chance]) => chance)) - mean(bin.map(([, isSo]) => isSo)));
  return bins.reduce((sum, bin) => sum + (bin.length > 0 ? (bin.length * gap(bin)) / statements.length : 0), 0);
}

/** An order's call is its last belief. To abstain from a trial counts as wrong. */
export function scored(results, strategy) {
  const callOf = ({ call, belief }) => (strategy === 'order' ? (belief.movable >= 0.5 ? 'movable' : 'fixed') : call);
  return {
    right: mean(results.map((result) => callOf(result) === (result.isMovable ? 'movable' : 'fixed'))),
    probes: mean(results.map(({ probes }) => probes)),
    failedPicks: mean(results.map(({ picks, isHeld }) => picks - Number(isHeld))),
    errorAtCall: calibrationError(results.map(({ belief, isMovable }) => [belief.movable, isMovable])),
    errorThroughout: calibrationError(
      results.flatMap(({ stated, isMovable }) => stated.map((each) => [each, isMovable])),
    ),
  };
}
