import { isContainer } from '../../../adapters/files/source.ts';
import { InputError } from '../../../adapters/input-error.ts';
import type { Picture } from '../../../adapters/ports/planner.ts';
import { taskOf } from '../../../adapters/ports/task.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { beliefBrief, lessonsBrief } from '../../planning/tools/beliefs.ts';
import {
  cartonsBrief,
  reportBrief,
  robotBrief,
  rulingBrief,
  type Scene,
  siteBrief,
} from '../../planning/tools/briefing.ts';
import { goTo } from '../../planning/tools/go-to.ts';
import { withIds } from '../../planning/tools/ids.ts';
import type { ActionRequest, RouteRequest } from '../../planning/tools/requests.ts';
import { robotOf } from '../../state/robots.ts';
import type { Call } from '../client.ts';
import { type Job, type Me, type Report, type StateView, siteOfView } from '../contract.ts';

const MAX_CARTONS = 40;
const MAX_BELIEFS = 8;
export const POLL_SECONDS = 10;

const OPERATIONS = {
  intent: { get: 'getIntent', cancel: 'cancelIntent' },
  action: { get: 'getAction', cancel: 'cancelAction' },
} as const;

/** A picker as a planner's token reaches it through the API. The server decides what it may see and do. */
export class Picker {
  readonly #call: Call;
  readonly #me: Me;
  readonly #site: Site;

  private constructor(call: Call, me: Me, site: Site) {
    this.#call = call;
    this.#me = me;
    this.#site = site;
  }

  /** In a fleet it drives the robot that is named, or else the first that its token may use. */
  static async reach(server: Call, robot?: string): Promise<Picker> {
    const me = await server('me', { robot });
    const call: Call = (operation, parts) => server(operation, { ...parts, robot: me.robot });
    const { name, role } = me.identity;
    if (role !== 'planner') {
      throw new InputError(
        `The token is that of ${name}, whose role is ${role}. An MCP client needs a planner's token.`,
      );
    }
    return new Picker(call, me, siteOfView(await call('site')));
  }

  async state(search = ''): Promise<object> {
    const scene = await this.#scene();
    const { state } = scene;
    const found = state.cartons.filter(({ id, sku, color }) =>
      [id, sku, color].some((text) => text?.toLowerCase().includes(search.toLowerCase())),
    );
    return {
      isSimulated: this.#me.source === 'twin',
      site: siteBrief(scene),
      robot: robotBrief(scene),
      jobs: state.jobs.map(({ kind, status, by }) => ({ kind, status, by })),
      cartonsFound: found.length,
      cartons: cartonsBrief(scene, found, MAX_CARTONS),
    };
  }

  async beliefs(carton?: string): Promise<object> {
    const grounding = await this.#call('grounding', { query: { carton, most: carton ? 1 : MAX_BELIEFS } });
    if (carton && grounding.cartons[0]?.id !== carton)
      throw new InputError(`There is no carton "${carton}" in the warehouse. getState lists them.`);
    return { beliefs: grounding.cartons.map((belief) => beliefBrief(belief)), learned: lessonsBrief(grounding) };
  }

  async camera(): Promise<Picture | null> {
    return (await this.#call('camera')).image;
  }

  findRoute(to: RouteRequest): Promise<object> {
    return this.#call('findRoute', { body: to });
  }

  async act(proposal: ActionRequest, signal: AbortSignal): Promise<object> {
    const action = await this.#withIds(proposal.action);
    return this.#withRobot(reportBrief(await this.#propose({ ...proposal, action }, signal)));
  }

  async dryRun(action: unknown): Promise<object> {
    return rulingBrief(await this.#call('dryRun', { body: { action: await this.#withIds(action) } }));
  }

  async goTo(to: RouteRequest, signal: AbortSignal): Promise<object> {
    const trip = goTo(() => this.#call('findRoute', { body: to, signal }));
    let move = await trip.next();
    while (!move.done) move = await trip.next(await this.#propose(move.value, signal));
    return this.#withRobot(move.value);
  }

  async runIntent(text: string, signal: AbortSignal): Promise<object> {
    const job = await this.#see(() => this.#call('submitIntent', { body: { text } }), signal);
    return this.#withRobot({ receipt: job.seq, ...taskOf(job), outcome: job.outcome, reason: job.reason });
  }

  /** The server ends all work before it queues this action. */
  stop(): Promise<object> {
    return this.act({ action: { type: 'stop' } }, new AbortController().signal);
  }

  emergencyStop(reason: string | undefined): Promise<object> {
    return this.#call('stop', { body: { reason } as never });
  }

  async #scene(): Promise<Scene & { state: StateView }> {
    const [state, site] = [await this.#call('state'), this.#site];
    return { site, robot: robotOf(site, this.#me.robot), state, identity: this.#me.identity, people: state.people };
  }

  /** What was done stands, even if the state cannot be read after it. */
  async #withRobot(answer: object): Promise<object> {
    return { ...answer, robot: await this.#scene().then(robotBrief, () => undefined) };
  }

  async #withIds(action: unknown): Promise<unknown> {
    return isContainer(action) && ('target' in action || 'bay' in action)
      ? withIds(action, await this.#scene())
      : action;
  }

  async #propose(body: ActionRequest, signal: AbortSignal): Promise<Report> {
    const { report, outcome, reason } = await this.#see(() => this.#call('submitAction', { body }), signal);
    if (!report) throw new InputError(`The action ended as ${outcome}: ${reason}`);
    return report;
  }

  /** Sees a job through. The submission itself is never aborted, since only its answer says which job to cancel. */
  async #see(submit: () => Promise<Job>, signal: AbortSignal): Promise<Job> {
    if (signal.aborted) throw new InputError(`Nothing more was proposed: ${signal.reason}.`);
    let job = await submit();
    const { get, cancel } = OPERATIONS[job.kind as keyof typeof OPERATIONS];
    const follow = { params: { id: job.id }, query: { wait: POLL_SECONDS } };
    try {
      while (job.status !== 'done' && !signal.aborted) job = await this.#call(get, { ...follow, signal });
    } catch {
      // A job that is lost from sight is cancelled like one that was called off: it must not go on unwatched.
    }
    if (job.status !== 'done') job = await this.#call(cancel, { params: follow.params });
    while (job.status !== 'done') job = await this.#call(get, follow);
    return job;
  }
}
