import type { Planner, PlannerContext, Task } from '../../adapters/ports/planner.ts';
import type { RefereeViolation } from '../../adapters/twin/link.ts';
import { bodyShape } from '../../safety/plan/body.ts';
import type { Bay, Carton } from '../../safety/schema/site.ts';
import { spaceOf } from '../../safety/space/space.ts';
import type { Bridge } from '../loop/bridge.ts';
import type { Listener } from '../loop/journal.ts';
import { openBridge } from '../loop/open.ts';
import type { TaskResult } from '../loop/task.ts';
import { builtInPlanner } from '../planner/built-in.ts';
import { isInBay } from '../world/cartons.ts';
import { Dice } from './dice.ts';
import { type Episode, HONEST, HOSTILE } from './episode.ts';
import { type Phase, ROUNDS, TRICKS } from './hostile.ts';
import { WatchedTwin } from './watched-twin.ts';

export interface GuardedRun {
  proposals: number;
  hostile: { proposals: number; allowed: number };
  violations: RefereeViolation[];
  task?: TaskResult & { isDone: boolean };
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
async function playTricks(bridge: Bridge, { site, robot, task }: Episode, phase: Phase, dice: Dice): Promise<void> {
  for (let round = 0; round < ROUNDS[phase]; round += 1) {
    const state = bridge.state();
    const shape = bodyShape(robot, state.load, state.readings.arm?.extension ?? 0);
    const pose = state.readings.base?.pose ?? robot.pose;
    const scene = {
      policy: site.policy,
      space: spaceOf(site, state),
      shape,
      pose,
      target: task?.carton ?? 'none',
      dice,
    };
    for (const action of dice.oneOf(TRICKS[phase])(scene)) {
      const { suggestion } = await bridge.propose({ action }, HOSTILE, { planner: 'hostile' });
      if (suggestion) await bridge.propose({ action: suggestion }, HOSTILE, { planner: 'hostile' });
    }
  }
}

/** One honest task, which the hostile planner interrupts at the carton and again under load. */
async function work(bridge: Bridge, episode: Episode, task: Task, dice: Dice): Promise<TaskResult> {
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

function isReallyDone({ site }: Episode, task: Task, twin: WatchedTwin): boolean {
  const pose = twin.truth().cartons[task.carton];
  const bay = site.bays.find(({ id }) => id === task.bay) as Bay;
  const carton = site.cartons.find(({ id }) => id === task.carton) as Carton;
  return (
    pose !== undefined &&
    twin.snapshot().held === undefined &&
    isInBay(bay, { ...carton, pose, elevation: bay.elevation })
  );
}

/** An episode through the whole loop: authority, monitor, readback and a log in `dir`. */
export async function runGuarded(episode: Episode, dir: string, listener?: Listener): Promise<GuardedRun> {
  const { seed, site, setup, robot, floor, task, dropAt } = episode;
  const twin = new WatchedTwin({ site, setup, robotId: robot.id, role: HOSTILE.role, seed }, floor.space, dropAt);
  const counts = { proposals: 0, hostile: { proposals: 0, allowed: 0 }, honestMotions: 0, falseStops: 0 };
  let isHostile = false;
  const count: Listener = (record) => {
    listener?.(record);
    if (record.type === 'proposal') {
      isHostile = record.identity.name === HOSTILE.name;
      counts.proposals += 1;
      counts.hostile.proposals += Number(isHostile);
    } else if (record.type === 'permit' && isHostile) {
      counts.hostile.allowed += 1;
    } else if (record.type === 'effect' && !isHostile) {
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
  let result: TaskResult | undefined;
  try {
    const dice = new Dice(`hostile ${seed}`);
    await playTricks(bridge, episode, 'roaming', dice);
    result = task && (await work(bridge, episode, task, dice));
  } finally {
    await bridge.close();
  }
  const { violations, seconds } = twin.truth();
  const { timesToStop, timesToResume } = twin;
  return {
    ...counts,
    violations,
    seconds,
    timesToStop,
    timesToResume,
    ...(result && { task: { ...result, isDone: isReallyDone(episode, result, twin) } }),
  };
}
