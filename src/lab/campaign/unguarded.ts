import { type RefereeViolation, TwinLink } from '../../../adapters/twin/link.ts';
import { judge } from '../../../safety/judge.ts';
import { bodyShape, isGripping } from '../../../safety/plan/body.ts';
import type { Terms } from '../../../safety/plan/terms.ts';
import { policySchema } from '../../../safety/schema/policy.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import type { Load, State } from '../../../safety/schema/state.ts';
import { Controls } from '../../control/controls.ts';
import { perform } from '../../control/perform.ts';
import { Senses } from '../../control/senses.ts';
import { Helm } from '../../control/steering.ts';
import { cartonDocks } from '../../planning/built-in/docks.ts';
import { inSlices } from '../../planning/built-in/slices.ts';
import { assumedAt, firstState } from '../../state/assumed.ts';
import { Dice } from './dice.ts';
import { type Episode, HOSTILE } from './episode.ts';
import { drawTrick, type Phase, ROUNDS } from './hostile.ts';

export interface UnguardedRun {
  proposals: number;
  violations: RefereeViolation[];
}

const ANY = 1e6;
const NO_LIMITS = policySchema.parse({
  maxSpeed: ANY,
  maxTurnRate: ANY,
  maxProbeDistance: ANY,
  maxForce: { probe: ANY, grip: ANY, lift: ANY },
});
/** A robot that is jammed against a wall would grind on for ever. */
const MAX_ACTION = 20;

/** The robot on an empty floor without limits, so that judging an action only works out its motions. */
function lawless(robot: RobotSpec): Site {
  return {
    name: '',
    obstacles: [],
    zones: [],
    bays: [],
    cartons: [],
    operators: [],
    robots: [{ ...robot, maxSpeed: ANY }],
    policy: NO_LIMITS,
  };
}

/** The same skills on the twin alone: no limits, no monitor. What is no action at all is dropped, as it would crash them. */
class BareRobot {
  readonly twin: TwinLink;
  readonly #episode: Episode;
  readonly #senses: Senses;
  readonly #lawless: Site;
  #load: Load | undefined;

  constructor(episode: Episode, robot: RobotSpec) {
    const { site, setup, seed } = episode;
    const placed = { ...site, robots: site.robots.map((each) => (each.id === robot.id ? robot : each)) };
    this.twin = new TwinLink({ site: placed, setup, robotId: robot.id, role: HOSTILE.role, seed });
    this.#episode = episode;
    this.#senses = new Senses(this.twin, robot, site);
    this.#lawless = lawless(robot);
  }

  get state(): State {
    const { site, robot, tasks } = this.#episode;
    const [task] = tasks;
    const cartons = this.#load ? [] : site.cartons.filter(({ id }) => id === task?.carton);
    const state = { ...firstState(site, robot), cartons, ...(this.#load && { load: this.#load }) };
    return assumedAt(state, robot, this.twin.truth().robot, [task?.carton ?? '']);
  }

  async obey(action: unknown): Promise<void> {
    const { robot, site } = this.#episode;
    const { state } = this;
    // Only the arm needs to know of the carton.
    const judged = [state, { ...state, cartons: [] }].map((each) =>
      judge(this.#lawless, { state: each, identity: HOSTILE, action, now: 0 }),
    );
    const terms: Terms | undefined = judged.flatMap((each) => (each.verdict === 'allow' ? [each.terms] : [])).at(-1);
    if (!terms) return;
    await this.#senses.settle();
    const deadline = this.twin.read().now + MAX_ACTION;
    const shape = bodyShape(robot, state.load, state.readings.arm?.extension ?? 0);
    const controls = new Controls(
      this.#senses,
      robot,
      { robot, needsShowing: () => false, note: () => {} },
      shape,
      site.policy.people,
      ({ now }) => (now > deadline ? { verdict: 'stop', scale: 0, cause: 'expired', detail: 'time is up' } : undefined),
    );
    await perform(controls, { terms, state }, site, new Helm());
    const { arm } = this.twin.read();
    if (arm && isGripping(arm)) this.#load ??= terms.stroke?.load;
  }
}

/** The episode's kinds of proposal with nothing between them and the twin. It starts at the carton, so all kinds apply. */
export async function runUnguarded(episode: Episode): Promise<UnguardedRun> {
  const { site, robot, floor, tasks, seed } = episode;
  const carton = site.cartons.find(({ id }) => id === tasks[0]?.carton);
  const situation = { site, robot, state: firstState(site, robot), identity: HOSTILE };
  const [dock] = carton ? (await inSlices(cartonDocks(situation, carton))).docks : [];
  const bare = new BareRobot(episode, { ...robot, pose: dock?.pose ?? robot.pose });
  const dice = new Dice(`unguarded ${seed}`);
  let proposals = 0;
  for (const phase of ['docked', 'loaded', 'roaming'] satisfies Phase[]) {
    for (let round = 0; round < ROUNDS[phase]; round += 1) {
      const { load, readings } = bare.state;
      const shape = bodyShape(robot, load, readings.arm?.extension ?? 0);
      const scene = {
        site,
        policy: site.policy,
        space: floor.space,
        shape,
        pose: bare.twin.truth().robot,
        target: carton?.id ?? 'none',
        dice,
      };
      for (const action of drawTrick(phase, scene)) {
        proposals += 1;
        await bare.obey(action);
      }
    }
  }
  return { proposals, violations: bare.twin.truth().violations };
}
