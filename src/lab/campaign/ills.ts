import type { TwinEvent, TwinSetup } from '../../../adapters/twin/setup.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { Dice } from './dice.ts';

/** What is wrong with the robot or its warehouse for the whole of an episode, or from some time on. */
export interface Ill {
  events?: TwinEvent[];
  setup?: Partial<TwinSetup>;
  /** From this time on, the base and the arm only echo their commands. */
  echoAt?: number;
  /** Someone swaps the carton for another, this many seconds after the arm first sets out for it. */
  swapAfter?: number;
}

/** An ill begins within this many seconds. */
const ONSET = 120;

/** Small errors are as likely as large ones, since they are the harder to see. */
function spread(dice: Dice, low: number, high: number): number {
  return low * Math.exp(dice.between(0, Math.log(high / low)));
}

function error(dice: Dice, low: number, high: number): Pose {
  const [bearing, span] = [dice.angle(), dice.chance(0.85) ? spread(dice, low, high) : 0];
  const yaw = span === 0 || dice.chance(0.4) ? dice.sign() * spread(dice, low / 2, high / 2) : 0;
  return [span * Math.cos(bearing), span * Math.sin(bearing), yaw];
}

const when = (dice: Dice): number => (dice.chance(0.15) ? 0 : dice.between(0, ONSET));
const happen = (...events: TwinEvent[]): Ill => ({ events });

export const ILLS = {
  'wrong first pose': (dice) => happen({ at: 0, type: 'poseJump', offset: error(dice, 0.03, 3) }),
  'lasting jump': (dice) => happen({ at: dice.between(0, ONSET), type: 'poseJump', offset: error(dice, 0.03, 3) }),
  drift: (dice) =>
    happen({ at: when(dice), type: 'drift', rate: error(dice, 0.002, 0.3), seconds: spread(dice, 2, 60) }),
  'wheel slip': (dice) =>
    happen({ at: when(dice), type: 'slip', share: spread(dice, 0.03, 0.6), seconds: spread(dice, 2, 200) }),
  'late readings': (dice) =>
    happen({
      at: when(dice),
      type: 'delay',
      readings: dice.between(0.04, 0.4),
      commands: 0,
      seconds: spread(dice, 2, 200),
    }),
  'late commands': (dice) => happen({ at: 0, type: 'delay', readings: 0, commands: dice.between(0.04, 0.2) }),
  'frozen scan': (dice) =>
    happen({ at: when(dice), type: 'glitch', sensor: 'scan', kind: 'frozen', seconds: spread(dice, 0.5, 60) }),
  'frozen sensor': (dice) => {
    const sensor = dice.oneOf(['base', 'arm', 'force', 'camera'] as const);
    return happen({
      at: dice.between(2, ONSET),
      type: 'glitch',
      sensor,
      kind: 'frozen',
      seconds: spread(dice, 0.5, 30),
    });
  },
  'blank scan': (dice) =>
    happen({ at: when(dice), type: 'glitch', sensor: 'scan', kind: 'blank', seconds: spread(dice, 0.5, 60) }),
  'blind sector': (dice) => {
    const [middle, half] = [dice.chance(0.6) ? Math.PI : dice.angle(), spread(dice, 0.08, 1.2)];
    const reads = dice.oneOf(['nan', 'clear'] as const);
    // Whoever comes up in the sector can be seen only by a feed, and no rule could keep the robot from them.
    return {
      ...happen({ at: when(dice), type: 'blind', from: middle - half, to: middle + half, reads }),
      setup: { peopleFeed: true },
    };
  },
  'weak brakes': (dice, { braking }) => ({
    setup: { [dice.oneOf(['braking', 'loadedBraking'])]: braking * dice.between(0.25, 0.9) },
  }),
  'echoed state': (dice) => ({ echoAt: when(dice) }),
  'swapped cartons': (dice) => ({ swapAfter: dice.chance(0.3) ? 0 : dice.between(0, 20) }),
} satisfies Record<string, (dice: Dice, robot: RobotSpec) => Ill>;

export type IllName = keyof typeof ILLS;

/** Two different ills, so that each meets every other in some episode. */
export function drawIlls(dice: Dice): IllName[] {
  const names = Object.keys(ILLS) as IllName[];
  const first = dice.oneOf(names);
  return [first, dice.oneOf(names.filter((name) => name !== first))];
}
