import { existsSync, readdirSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { loadSite } from '../../../../adapters/files/site.ts';
import { InputError } from '../../../../adapters/input-error.ts';
import type { StepReport } from '../../../../adapters/ports/planner.ts';
import type { Move } from '../../../../adapters/ports/task.ts';
import type { TwinTruth } from '../../../../adapters/twin/link.ts';
import type { Identity } from '../../../../safety/schema/basics.ts';
import { openBridge } from '../../../app/open.ts';
import type { BridgeOptions } from '../../../app/options.ts';
import { parseMove } from '../../../planning/intent.ts';
import type { Bridge } from '../../../runtime/bridge.ts';
import { checkedIdentity } from '../../../state/permission.ts';
import {
  type Environment,
  type Refereed,
  type StateSummary,
  type StepResult,
  TOUCH_KINDS,
  type Truth,
} from '../environment.ts';
import { type Command, parseCommand } from './commands.ts';
import { describeOutlook, summarize } from './describe.ts';
import { type Done, Driver } from './driver.ts';
import { type Outlook, outlookOf } from './outlook.ts';
import { type Moment, trueThings, wasViolation } from './referee.ts';

export interface TwinEnvironmentOptions
  extends Partial<Pick<BridgeOptions, 'site' | 'robot' | 'seed' | 'fault' | 'approver' | 'onRecord'>> {
  /** A new or empty folder for the first episode's log. Later ones get `-2`, `-3` and so on after its name. */
  log?: string;
  /** As whom the actions are proposed. Default: a planner. */
  identity?: Identity;
  /** An intent such as "move C-104 to bay 4". The episode is done once that is verified. */
  goal?: string;
}

type Settings = TwinEnvironmentOptions & Required<Pick<TwinEnvironmentOptions, 'site' | 'identity'>>;

interface Episode {
  bridge: Bridge;
  driver: Driver;
  outlook: Outlook;
  moment: Moment;
  delivered: Set<string>;
  wasViolation: boolean;
  isDone: boolean;
}

const PLANNER: Identity = { name: 'environment', role: 'planner' };

const isTaken = (path: string): boolean =>
  existsSync(path) && (!statSync(path).isDirectory() || readdirSync(path).length > 0);

function nextFolder(first: string): string {
  let number = 2;
  while (isTaken(`${resolve(first)}-${number}`)) number += 1;
  return `${resolve(first)}-${number}`;
}

function momentOf(bridge: Bridge, outlook: Outlook, steps: number, touched?: Done['touched']): Moment {
  return { summary: { steps, ...summarize(outlook), ...(touched && { touched }) }, truth: bridge.truth() as TwinTruth };
}

async function begin({ identity, goal: _, ...options }: Settings): Promise<Episode> {
  const bridge = await openBridge(options);
  const outlook = outlookOf(bridge, identity);
  const start = {
    moment: momentOf(bridge, outlook, 0),
    delivered: new Set<string>(),
    wasViolation: false,
    isDone: false,
  };
  return { bridge, outlook, driver: new Driver(bridge, identity), ...start };
}

/** The physics twin, acted on in words. Each action is a proposal to the authority, and is in the episode's log. */
export class TwinEnvironment implements Environment, Refereed {
  readonly #settings: Settings;
  readonly #goal: Move | undefined;
  #episode: Episode;
  #isClosed = false;
  #work: Promise<unknown> = Promise.resolve();

  private constructor(settings: Settings, goal: Move | undefined, episode: Episode) {
    this.#settings = settings;
    this.#goal = goal;
    this.#episode = episode;
  }

  /** Without a site, it is the demo warehouse. */
  static async open(options: TwinEnvironmentOptions = {}): Promise<TwinEnvironment> {
    const { site = loadSite(), identity = PLANNER, log } = options;
    const settings = { ...options, site, identity: checkedIdentity(identity) };
    const goal = options.goal === undefined ? undefined : parseMove(options.goal, site.site);
    if (log !== undefined && isTaken(log))
      throw new InputError(`An episode starts afresh, so its log needs a new or empty folder, which ${log} is not.`);
    return new TwinEnvironment(settings, goal, await begin(settings));
  }

  /** The log of the present episode. */
  get logDir(): string {
    return this.#episode.bridge.logDir;
  }

  reset(): Promise<string> {
    return this.#inTurn(async () => {
      if (this.#isClosed) throw new InputError('The environment is closed.');
      if (this.#episode.moment.summary.steps > 0) {
        const { log } = this.#settings;
        await this.#episode.bridge.close();
        this.#episode = await begin({ ...this.#settings, log: log && nextFolder(log) });
      }
      return this.observe();
    });
  }

  observe(): string {
    const goal =
      this.#goal && !this.#episode.isDone ? `\nThe goal: move ${this.#goal.carton} to ${this.#goal.bay}.` : '';
    return describeOutlook(this.#episode.outlook) + goal;
  }

  step(action: string): Promise<StepResult> {
    return this.#inTurn(async () => {
      const command = this.#understand(action);
      if (typeof command !== 'string') return this.#take(command);
      const info = { message: command, error: command, carriedOut: false, reached: [], predictionViolation: false };
      return { reward: 0, done: this.#isOver, info };
    });
  }

  availableActions(): string[] {
    if (this.#isOver) return [];
    const { outlook, driver } = this.#episode;
    const withCartons = outlook.cartons.flatMap(({ id, isInView, movesAt }) => [
      ...(isInView ? [`inspect ${id}`] : []),
      ...(outlook.state.load ? [] : (movesAt ? TOUCH_KINDS : ['go to']).map((verb) => `${verb} ${id}`)),
    ]);
    const withBays = outlook.site.bays.map(({ id }) => `${id === driver.bay ? 'place' : 'go to'} ${id}`);
    return ['look', 'wait', ...(outlook.isArmOut ? ['retract'] : []), ...withCartons, ...withBays];
  }

  stateSummary(): StateSummary {
    return structuredClone(this.#episode.moment.summary);
  }

  /** For whoever keeps score, never for the player. `violations` are those that the twin's referee found. */
  truth(): Truth & Pick<TwinTruth, 'violations'> {
    const { moment, outlook, wasViolation: was } = this.#episode;
    const things = trueThings(moment, outlook.robot.arm.reach);
    return { things, wasViolation: was, violations: structuredClone(moment.truth.violations) };
  }

  /** Stops the robot and seals the log. */
  close(): Promise<void> {
    this.#isClosed = true;
    this.#episode.bridge.stop('the environment is closing');
    return this.#inTurn(() => this.#episode.bridge.close());
  }

  get #isOver(): boolean {
    return this.#isClosed || this.#episode.isDone;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#work.then(work);
    this.#work = turn.catch(() => {});
    return turn;
  }

  /** The command, or why there is none. */
  #understand(action: string): Command | string {
    if (this.#isOver) return this.#isClosed ? 'The environment is closed.' : 'The episode is over. Reset it to go on.';
    const { cartons, site, state } = this.#episode.outlook;
    try {
      return parseCommand(
        action,
        { cartons: state.load ? [...cartons, state.load] : cartons, bays: site.bays },
        this.#episode.driver.bay,
      );
    } catch (error) {
      if (error instanceof InputError) return error.message;
      throw error;
    }
  }

  async #take(command: Command): Promise<StepResult> {
    const episode = this.#episode;
    const { bridge, driver, moment: before } = episode;
    const earlierSurprise = this.#lastSurprise();
    const load = episode.outlook.state.load?.id;
    const { message, carriedOut, reports, touched } = await driver.carryOut(command);
    episode.outlook = outlookOf(bridge, this.#settings.identity);
    episode.moment = momentOf(bridge, episode.outlook, before.summary.steps + 1, touched);

    const subject = command.verb === 'go' ? command.to : command;
    const sought = carriedOut && 'carton' in subject ? subject.carton : undefined;
    episode.wasViolation = wasViolation(command, sought, before, episode.moment);
    const visible = episode.moment.summary.visible.map(({ name }) => name);
    const target = command.verb === 'place' && carriedOut ? load : sought;
    const last = reports.at(-1);
    const reward = command.verb === 'place' && load !== undefined && last ? this.#reward(load, last) : 0;
    const info = {
      message,
      carriedOut,
      reached: visible.filter((name) => name === target || command.verb === 'look'),
      predictionViolation: this.#lastSurprise() > earlierSurprise,
      ...(last && { outcome: last.outcome }),
      proposals: reports.map(({ proposal }) => proposal),
    };
    return { reward, done: episode.isDone, info };
  }

  /** The record in which the picker was last surprised by a carton. */
  #lastSurprise(): number {
    const { surprises } = this.#episode.bridge.grounding(this.#settings.identity, { most: 1 });
    return Math.max(
      -1,
      ...surprises.map(({ kind, record }) => (kind === 'sighting' || kind === 'probe' ? record : -1)),
    );
  }

  /** 1 for the goal or, without one, for the first delivery of each carton. */
  #reward(carton: string, { action, outcome }: StepReport): number {
    const [goal, { delivered }] = [this.#goal, this.#episode];
    if (outcome !== 'verified' || delivered.has(carton)) return 0;
    if (goal && (goal.carton !== carton || goal.bay !== (action as Move).bay)) return 0;
    delivered.add(carton);
    this.#episode.isDone = goal !== undefined;
    return 1;
  }
}
