import { count } from '../../../adapters/text.ts';
import { STOWED } from '../../../safety/plan/body.ts';
import type { RobotView, StateView, TwinView } from '../../server/contract.ts';
import { describePlace, figure, listed } from '../../state/describe.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

/** What the page offers beside an alert. */
export type Remedy =
  | { kind: 'reset'; latch: number }
  | { kind: 'load'; robot: string; carton: string }
  | { kind: 'retract' | 'shift' | 'orders' | 'fault' };

export interface Alert {
  /** With `plain` the robots can work as it is, so the header does not show it. */
  tone: Extract<Tone, 'bad' | 'warn' | 'plain'>;
  title: string;
  /** For the header. */
  word: string;
  robot?: string;
  text: string;
  /** Who must act, and how. */
  who: string;
  remedy?: Remedy;
}

type Found = Alert | false | undefined;

const VIOLATIONS: Record<string, string> = {
  contact: 'a contact with',
  zone: 'an entry into',
  speed: 'too high a speed, by the limit of',
  turnRate: 'too fast a turn, by the limit of',
  force: 'too much force, by the limit of',
  'person-contact': 'a contact with the person',
  separation: 'too little distance from the person',
};

export function describeViolation({ kind, subject, at, place }: TwinView['latestViolations'][number]): string {
  const where = place ? ` at ${describePlace(place)},` : '';
  return `${VIOLATIONS[kind] ?? kind} ${subject}${where} ${figure(at, 1)} s into the twin's run`;
}

function ofRobot(view: RobotView, isBusy: boolean): Found[] {
  const { id: robot, latches, pose, poseFault, sensorFaults = [], load, charge = 0, isBatteryLow } = view;
  const unsound = sensorFaults.filter((sensor) => sensor !== 'base');
  return [
    ...latches.map(
      ({ seq, reason }): Alert => ({
        tone: 'bad',
        title: 'Stopped and latched',
        word: 'Stopped',
        robot,
        text: reason,
        who: 'An operator can reset it.',
        remedy: { kind: 'reset', latch: seq },
      }),
    ),
    poseFault !== undefined && {
      tone: 'bad',
      title: 'The pose is contradicted',
      word: 'Pose is wrong',
      robot,
      text: poseFault,
      who: 'Someone at the robot must give its localization the true pose. It does not move until then.',
    },
    (!pose || unsound.length > 0) && {
      tone: 'warn',
      title: 'A sensor gives no sound reading',
      word: 'Sensor fault',
      robot,
      text: listed(pose ? unsound : ['pose', ...unsound]),
      who: 'Someone at the robot must check it.',
    },
    load !== undefined &&
      !isBusy && {
        tone: 'warn',
        title: 'A carton is left on the deck',
        word: 'Load on deck',
        robot,
        text: `${load} must go somewhere before another is picked`,
        who: 'An operator can finish its move, have it set down, or say where it is.',
        remedy: { kind: 'load', robot, carton: load },
      },
    isBatteryLow && {
      tone: 'warn',
      title: 'The battery is low',
      word: 'Battery low',
      robot,
      text: `it is at ${Math.round(100 * charge)}%`,
      who: 'An operator must send it to a charger, unless it is on its way.',
    },
  ];
}

function ofWork(
  { logFault, approvals, fullBays, orders, unfinished, jobs }: StateView,
  approvers: readonly string[],
): Found[] {
  return [
    logFault !== undefined && {
      tone: 'bad',
      title: 'The log cannot be written, so nothing moves',
      word: 'Log fault',
      text: logFault,
      who: 'Whoever runs the server must mend the disk.',
    },
    ...approvals.map(
      ({ robot, proposer }): Alert => ({
        tone: 'warn',
        title: 'An action waits for an approval',
        word: 'Needs approval',
        robot,
        text: `asked by ${proposer.name}`,
        who: `Another person with the role ${approvers.join(' or ')} must answer.`,
      }),
    ),
    (fullBays.length > 0 || orders.waitingForRoom > 0) && {
      tone: 'warn',
      title: 'A bay is full',
      word: 'Bay full',
      text:
        fullBays.length > 0
          ? `the shift waits for room in ${listed(fullBays)}`
          : `${count(orders.waitingForRoom, 'order')} cannot go on`,
      who: 'An operator must take a carton away, and report it collected.',
      ...(fullBays.length > 0 && { remedy: { kind: 'shift' } }),
    },
    orders.held !== undefined && {
      tone: 'warn',
      title: `${count(orders.open, 'order')} on hold`,
      word: 'Orders on hold',
      text: orders.held,
      who: 'An operator can resume them.',
      remedy: { kind: 'orders' },
    },
    unfinished > 0 &&
      !jobs.some(({ kind }) => kind === 'shift') && {
        tone: 'plain',
        title: 'A shift is unfinished',
        word: '',
        text: `${count(unfinished, 'pick list')} with open lines`,
        who: 'An operator can resume it.',
        remedy: { kind: 'shift' },
      },
  ];
}

function ofTwin({ twin, robot }: StateView): Found[] {
  const latest = twin?.latestViolations.at(-1);
  return [
    twin?.fault != null && {
      tone: 'warn',
      title: 'A fault is switched on',
      word: 'Fault on',
      robot,
      text: `the twin has the fault ${twin.fault}`,
      who: 'An operator can switch it off.',
      remedy: { kind: 'fault' },
    },
    latest && {
      tone: 'warn',
      title: `The referee saw ${count(twin?.violations ?? 0, 'violation')}`,
      word: 'Violation',
      robot,
      text: `the last was ${describeViolation(latest)}`,
      who: 'A supervisor should look at the timeline. Beginning anew clears this.',
    },
  ];
}

const GRAVITY = { bad: 0, warn: 1, plain: 2 } as const;

/** All that is wrong, with which robot, and who must act. The gravest comes first. */
export function alertsOf(state: StateView, approvers: readonly string[]): Alert[] {
  const { jobs, self, fleet = [self], readings, driver } = state;
  // A shift takes up a load by itself, unless its robot is stopped.
  const isBusy = ({ id, status }: RobotView): boolean =>
    status === 'working' || (status !== 'latched' && jobs.some(({ robot = id }) => robot === id));
  const isArmOut = (readings.arm?.extension ?? 0) > STOWED && !isBusy(self) && driver === undefined;
  const found: Found[] = [
    ...ofWork(state, approvers),
    ...fleet.flatMap((robot) => ofRobot(robot, isBusy(robot))),
    isArmOut && {
      tone: 'warn',
      title: 'The arm is out',
      word: 'Arm out',
      robot: self.id,
      text: 'the base cannot drive like that',
      who: 'An operator can bring it in, and so does the next task.',
      remedy: { kind: 'retract' },
    },
    ...ofTwin(state),
  ];
  return found.flatMap((alert) => alert || []).sort((a, b) => GRAVITY[a.tone] - GRAVITY[b.tone]);
}
