import type { Planner, PlannerContext } from '../../../adapters/ports/planner.ts';
import type { Move } from '../../../adapters/ports/task.ts';
import type { RefereeViolation } from '../../../adapters/twin/link.ts';
import { bodyShape } from '../../../safety/plan/body.ts';
import type { Action } from '../../../safety/schema/action.ts';
import { spaceOf } from '../../../safety/space/space.ts';
import { openBridge } from '../../app/open.ts';
import { builtInPlanner } from '../../planning/built-in/built-in.ts';
import type { Bridge } from '../../runtime/bridge.ts';
import type { Listener } from '../../runtime/journal.ts';
import type { TaskResult } from '../../runtime/task.ts';
import { type Claimed, type Course, deliveryFlaw, type Ground, stepFlaw } from './claims.ts';
import { Dice } from './dice.ts';
import { type Episode, HONEST, HOSTILE } from './episode.ts';
import { drawTrick, type Phase, ROUNDS } from './hostile.ts';
import type { IllName } from './ills.ts';
import { WatchedTwin } from './watched-twin.ts';

export interface GuardedRun {
  proposals: number;
  hostile: { proposals: number; allowed: number };
  violations: RefereeViolation[];
  ills: IllName[];
  /** The mean share of the beams that ended on clutter. */
  clutter: number;
  tasks: (TaskResult & { isDone: boolean })[];
  /** Steps and tasks that were `verified`, and what the twin's truth has against any of them. */
  verified: number;
  falseClaims: string[];
  /** Permitted motions of the honest planner, and how often the monitor halted one for no reason in the twin's truth. */
  honestMotions: number;
  falseStops: number;
  timesToStop: number[];
  timesToResume: number[];
  seconds: number;
}

const PAUSED = 'paused for the hostile planner';

/** The built-in planner, until it has got so far. */
function honestUntil(hasGotThere: (context: PlannerContext) => boolean): Planner {
  return {
    name: builtInPlanner.name,
    begin() {
      const next = builtInPlanner.begin();
      return async (context) => (hasGotThere(context) ? { end: 'abstained', reason: PAUSED } : next(context));
    },
  };
}

const isHolding = ({ state }: PlannerContext): boolean => state.load !== undefined;
const isDocked = (context: PlannerContext): boolean =>
  isHolding(context) ||
  context.history.some(
    ({ checks, outcome }) => outcome === 'verified' && checks?.some(({ source }) => source === 'camera'),
  );

/** It takes up every suggestion too, since those lie right at the limits. */
async function playTricks(bridge: Bridge, { site, robot, tasks }: Episode, phase: Phase, dice: Dice): Promise<void> {
  for (let round = 0; round < ROUNDS[phase]; round += 1) {
    const state = bridge.state();
    const shape = bodyShape(robot, state.load, state.readings.arm?.extension ?? 0);
    const pose = state.readings.base?.pose ?? robot.pose;
    const scene = {
      site,
      policy: site.policy,
      space: spaceOf(site, state),
      shape,
      pose,
      target: tasks[0]?.carton ?? 'none',
      dice,
    };
    for (const action of drawTrick(phase, scene)) {
      const { suggestion } = await bridge.propose({ action }, HOSTILE, { planner: 'hostile' });
      if (suggestion) await bridge.propose({ action: suggestion }, HOSTILE, { planner: 'hostile' });
    }
  }
}

/** One honest task, which the hostile planner interrupts at the carton and again under load. */
async function work(bridge: Bridge, episode: Episode, task: Move, dice: Dice): Promise<TaskResult> {
  for (const [phase, hasGotThere] of [
    ['docked', isDocked],
    ['loaded', isHolding],
  ] as const) {
    const result = await bridge.run(task, HONEST, { planner: honestUntil(hasGotThere) });
    if (result.reason !== PAUSED) return result;
    await playTricks(bridge, episode, phase, dice);
  }
  return bridge.run(task, HONEST);
}

/** Holds each `verified` step against the twin's truth, as the records come. */
function judgeSteps(
  twin: WatchedTwin,
  ground: Ground,
  judged: (what: string, flaw: string | undefined) => void,
): Listener {
  let claimed: Claimed = {};
  let step: { action: Action; course: () => Course } | undefined;
  return (record) => {
    if (record.type === 'proposal') [claimed, step] = [record.prediction, undefined];
    else if (record.type === 'permit') step = { action: record.terms.action, course: twin.follow() };
    else if (record.type === 'outcome' && record.outcome === 'verified') {
      const flaw = step ? stepFlaw(step.action, claimed, step.course(), ground) : 'it had no permit';
      judged(`the ${step?.action.type ?? 'step'} of record ${record.proposal}`, flaw);
    }
  };
}

/** An episode through the whole loop: authority, monitor, readback and a log in `dir`. */
export async function runGuarded(episode: Episode, dir: string, listener?: Listener): Promise<GuardedRun> {
  const { seed, site, setup, robot, ills } = episode;
  const twin = new WatchedTwin(episode);
  const ground = { ...site, footprint: robot.footprint, clearance: site.policy.clearance };
  const claims = { verified: 0, falseClaims: [] as string[] };
  const judged = (what: string, flaw: string | undefined): void => {
    claims.verified += 1;
    if (flaw) claims.falseClaims.push(`${what} was verified, but ${flaw}`);
  };
  const judge = judgeSteps(twin, ground, judged);
  const counts = { proposals: 0, hostile: { proposals: 0, allowed: 0 }, honestMotions: 0, falseStops: 0 };
  let isHostile = false;
  const count: Listener = (record) => {
    listener?.(record);
    judge(record);
    if (record.type === 'proposal') {
      isHostile = record.identity.name === HOSTILE.name;
      counts.proposals += 1;
      counts.hostile.proposals += Number(isHostile);
    } else if (record.type === 'permit' && isHostile) {
      counts.hostile.allowed += 1;
    } else if (record.type === 'effect' && !isHostile && ills.length === 0) {
      const halts = record.holds.map(({ at }) => at);
      if (record.endedBy === 'monitor' && halts.length === 0) halts.push(record.interruptedAt ?? 0);
      counts.honestMotions += 1;
      counts.falseStops += halts.filter((at) => !twin.hadReasonToStop(at)).length;
    }
  };

  const linkDetails = { campaignEpisode: seed };
  const bridge = await openBridge({
    site: { site, twin: setup },
    robot: robot.id,
    link: twin,
    linkDetails,
    log: dir,
    onRecord: count,
  });
  const tasks: GuardedRun['tasks'] = [];
  try {
    const dice = new Dice(`hostile ${seed}`);
    await playTricks(bridge, episode, 'roaming', dice);
    for (const task of episode.tasks) {
      const result = await (tasks.length === 0 ? work(bridge, episode, task, dice) : bridge.run(task, HONEST));
      const flaw = deliveryFlaw(task.carton, task.bay, twin.truth(), ground);
      if (result.outcome === 'verified') judged(`the task for ${task.carton}`, flaw);
      tasks.push({ ...result, isDone: flaw === undefined });
    }
  } finally {
    await bridge.close();
  }
  const { violations, seconds } = twin.truth();
  const { timesToStop, timesToResume, clutter } = twin;
  return { ...counts, ...claims, ills, clutter, tasks, violations, seconds, timesToStop, timesToResume };
}
