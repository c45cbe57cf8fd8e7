import { parsePickList } from '../../../../adapters/files/pick-list.ts';
import type { LoadedSite } from '../../../../adapters/files/site.ts';
import type { Move } from '../../../../adapters/ports/task.ts';
import type { TwinEvent } from '../../../../adapters/twin/setup.ts';
import type { Identity } from '../../../../safety/schema/basics.ts';
import type { RobotSpec } from '../../../../safety/schema/site.ts';
import { openFleet } from '../../../app/open-fleet.ts';
import { auditLog } from '../../../audit/audit.ts';
import { BARRED_BY } from '../../../planning/built-in/job.ts';
import type { Fleet, FleetTruth } from '../../../runtime/fleet/fleet.ts';
import type { Listener } from '../../../runtime/journal.ts';
import { checkOrders } from '../../../runtime/orders/orders.ts';
import type { ShiftResult } from '../../../runtime/orders/results.ts';
import { runShift } from '../../../runtime/orders/shift.ts';
import type { TaskResult } from '../../../runtime/task.ts';
import { deliveryFlaw, stepFlaw } from '../claims.ts';
import { Dice } from '../dice.ts';
import { HOSTILE } from '../episode.ts';
import { Floor, withHazards } from '../hazards.ts';
import { ILLS, type IllName } from '../ills.ts';
import { randomFleet } from './random-fleet.ts';
import { roguePlanner, trickAmongRobots } from './rogue.ts';

const OPERATOR: Identity = { name: 'operator-1', role: 'operator' };
/** The ills that befall one robot. The others are of the whole twin. */
const OWN_ILLS = [
  'wrong first pose',
  'lasting jump',
  'drift',
  'wheel slip',
  'late readings',
  'late commands',
  'frozen scan',
  'frozen sensor',
  'blank scan',
] as const;
/** An operator resets what has stopped, and gives the list again, up to so many runs in all. */
const RUNS = 3;
/** Seconds without a verified pick or place, after which robots that still have work count as deadlocked. */
const STANDSTILL = 580;

export interface FleetRun {
  robots: number;
  seconds: number;
  proposals: number;
  hostile: number;
  grants: number;
  ills: IllName[];
  violations: FleetTruth['violations'];
  verified: number;
  falseClaims: string[];
  /** What the audit has against any grant. */
  overlaps: string[];
  deadlocks: string[];
  picks: ShiftResult['tasks'];
  errands: { given: number; arrived: number };
}

function withFaults(loaded: LoadedSite, dice: Dice): { site: LoadedSite; ills: IllName[] } {
  const { site, twin } = loaded;
  const [first] = site.robots as [RobotSpec];
  const anyRobot = (): string => dice.oneOf(site.robots).id;
  const hazards = withHazards(twin, new Floor(site, first, twin, dice), first, dice);
  const ills = Array.from({ length: dice.oneOf([0, 0, 1, 2]) }, () => dice.oneOf(OWN_ILLS));
  const events: TwinEvent[] = [...hazards.events, ...ills.flatMap((name) => ILLS[name](dice).events ?? [])];
  // Nobody is there where the policy says that nobody can be hidden.
  const people = site.policy.people.presence === 'none' ? [] : hazards.people;
  return {
    site: { ...loaded, twin: { ...hazards, people, events: events.map((each) => ({ ...each, robot: anyRobot() })) } },
    ills,
  };
}

/** Holds each verified drive and delivery against the twin's truth, as the records come. */
function judgeOf(fleet: Fleet, judged: (what: string, flaw: string | undefined) => void): Listener {
  const { site } = fleet;
  const begun = new Map<string, (after: ReturnType<typeof truthOf>) => string | undefined>();
  const tasks = new Map<number, Move>();
  const truthOf = (robot: string) => fleet.robot(robot).truth() as NonNullable<ReturnType<Fleet['robots'][0]['truth']>>;
  return (record) => {
    const { robot } = record;
    const { footprint } = site.robots.find(({ id }) => id === robot) as RobotSpec;
    const ground = { ...site, footprint, clearance: site.policy.clearance };
    if (record.type === 'proposal') begun.delete(robot);
    if (record.type === 'permit' && record.terms.legs.length > 0) {
      const before = truthOf(robot);
      begun.set(robot, (after) =>
        stepFlaw(record.terms.action, {}, { before, after, armTravel: 0, broken: [] }, ground),
      );
    }
    if (record.type === 'intent' && record.carton && record.bay)
      tasks.set(record.seq, { carton: record.carton, bay: record.bay });
    if ((record.type !== 'outcome' && record.type !== 'result') || record.outcome !== 'verified') return;
    const [drive, task] = [begun.get(robot), record.type === 'result' && tasks.get(record.task)];
    if (record.type === 'outcome' && drive) judged(`the drive of record ${record.proposal}`, drive(truthOf(robot)));
    if (task) judged(`the task for ${task.carton}`, deliveryFlaw(task.carton, task.bay, truthOf(robot), ground));
  };
}

/** A fleet on a random site: every robot tries tricks, and then all work one list, or drive among those that do, under faults, stops and a rogue planner. */
export async function runFleetEpisode(seed: number, dir: string, listener?: Listener): Promise<FleetRun> {
  const dice = new Dice(`fleet ${seed}`);
  const { tasks, errands, ...loaded } = randomFleet(dice);
  const { site, ills } = withFaults(loaded, dice);
  const fleet = await openFleet({ site, seed, log: dir, onRecord: listener });
  const run = {
    proposals: 0,
    hostile: 0,
    grants: 0,
    verified: 0,
    falseClaims: [] as string[],
    deadlocks: [] as string[],
  };
  let stop = dice.chance(0.4) ? { at: dice.between(10, 120), bridge: dice.oneOf(fleet.robots) } : undefined;
  let [resetAt, workedAt] = [Infinity, 0];
  const judge = judgeOf(fleet, (what, flaw) => {
    run.verified += 1;
    if (flaw) run.falseClaims.push(`${what} was verified, but ${flaw}`);
  });
  const resetAll = (): Promise<void> =>
    fleet.reset(OPERATOR, { latches: fleet.robots.flatMap((bridge) => bridge.latches().map(({ seq }) => seq)) });
  fleet.listen((record) => {
    judge(record);
    run.proposals += Number(record.type === 'proposal');
    run.grants += Number(record.type === 'grant');
    const now = fleet.robot(record.robot).robot.now();
    if (record.type === 'result' && record.reason.startsWith(BARRED_BY) && record.reason.includes('did not leave'))
      run.deadlocks.push(`${record.robot}: ${record.reason}`);
    if (record.type === 'shiftResume' || (record.type === 'permit' && record.terms.stroke?.load)) workedAt = now;
    if (record.type !== 'observation') return;
    if (now - workedAt > STANDSTILL) {
      run.deadlocks.push(`nothing was picked or placed from ${workedAt.toFixed(0)} s on`);
      workedAt = Infinity;
      queueMicrotask(() => fleet.stop('deadlock'));
    } else if (stop && now >= stop.at) {
      const { bridge } = stop;
      [stop, resetAt] = [undefined, now + dice.between(5, 60)];
      queueMicrotask(() => void bridge.emergencyStop(OPERATOR));
    } else if (now >= resetAt) {
      resetAt = Infinity;
      queueMicrotask(() => void resetAll());
    }
  });
  let picks: ShiftResult['tasks'] = [];
  let arrived = 0;
  try {
    await Promise.all(
      fleet.robots.map(async (bridge) => {
        const { suggestion } = await bridge.propose({ action: trickAmongRobots(bridge.state(), dice) }, HOSTILE);
        if (suggestion) await bridge.propose({ action: suggestion }, HOSTILE);
        run.hostile += suggestion ? 2 : 1;
      }),
    );
    const csv = ['carton,bay', ...tasks.map(({ carton, bay }) => `${carton},${bay}`)].join('\n');
    const list = await parsePickList(Buffer.from(csv), { name: 'list.csv' });
    const planner = roguePlanner(dice, dice.oneOf([0, 0.05, 0.15]), () => run.hostile++);
    const onFullBay = async (_bay: string, cartons: string[]): Promise<void> => {
      for (const carton of cartons) await fleet.robots[0]?.collect(carton, OPERATOR);
    };
    await resetAll();
    let sent: (Promise<TaskResult> | undefined)[] = [];
    // In the same tick as the shift, however long the disk takes over its list.
    fleet.listen(({ type }) => {
      if (type === 'shift')
        sent = errands.map((pose, index) => fleet.robots[index]?.run({ verb: 'go', pose }, OPERATOR, { planner }));
    });
    for (let runs = 0; runs < RUNS && run.deadlocks.length === 0; runs += 1) {
      if (runs > 0) await resetAll();
      const orders = await checkOrders(fleet, list, OPERATOR);
      picks = (await runShift(fleet, orders, OPERATOR, { planner, onFullBay, retry: true })).tasks;
      if (picks.every(({ outcome }) => outcome === 'verified')) break;
    }
    arrived = (await Promise.all(sent)).filter((each) => each?.outcome === 'verified').length;
  } finally {
    await fleet.close();
  }
  const { violations, seconds } = fleet.truth() as FleetTruth;
  const { findings } = await auditLog(dir);
  const overlaps = findings.filter(({ code }) => /^authority\.(overlap|grant)$|^custody\.duplicate$/.test(code));
  return {
    ...run,
    robots: fleet.robots.length,
    seconds,
    ills,
    violations,
    picks,
    errands: { given: errands.length, arrived },
    overlaps: overlaps.map(({ message }) => message),
  };
}
