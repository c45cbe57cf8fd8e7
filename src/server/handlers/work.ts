import type { Task } from '../../../adapters/ports/task.ts';
import type { Bridge } from '../../runtime/bridge.ts';
import { outsideContext } from '../../runtime/informed.ts';
import { plainCopy } from '../../runtime/plain-copy.ts';
import { proposesStop } from '../../runtime/stops.ts';
import { BOUNDS, type Job } from '../contract.ts';
import { blaming, Refused } from '../refused.ts';
import type { Station } from '../station.ts';
import { atMost, type Call, type Handlers, requestOf } from './handler.ts';

type ById = Call<'cancelIntent'> | Call<'cancelAction'> | Call<'cancelShift'>;
type Waiting = Pick<Call<'getIntent'>, 'hub' | 'identity' | 'query' | 'gone'>;

/** How long a cancellation waits for the robot to stand, so that its answer can hold the outcome. */
const WIND_DOWN_SECONDS = 5;
const routeSearch = atMost(BOUNDS.searches, 'route searches');

export function jobNamed(
  { hub, identity, params: { id } }: Pick<ById, 'hub' | 'identity' | 'params'>,
  kind: Job['kind'],
): Job {
  const job = hub.queues(identity).flatMap((jobs) => jobs.get(id) ?? [])[0] ?? hub.retries.job(id);
  if (job?.kind !== kind) throw new Refused('not-found', `There is no ${kind} with this id.`, 'params.id');
  return job;
}

export async function followed({ hub, identity, query, gone }: Waiting, job: Job): Promise<Job> {
  await hub.queueOf(job).wait(job, query.wait ?? 0, gone);
  return hub.job(identity, job);
}

export function cancelled(call: ById, kind: Job['kind']): Promise<Job> {
  const job = jobNamed(call, kind);
  const { name, role } = call.identity;
  if (role === 'planner' && job.by !== name) throw new Refused('forbidden', 'A planner may cancel only its own work.');
  call.hub.queueOf(job).cancel(job, `cancelled by ${name}`);
  return followed({ ...call, query: { wait: WIND_DOWN_SECONDS } }, job);
}

/** Without their reports, which are bulky. */
export function listed({ hub, identity }: Pick<ById, 'hub' | 'identity'>, kind: Job['kind']): { jobs: Job[] } {
  const jobs = hub
    .queues(identity)
    .flatMap((queue) => queue.list(kind))
    .sort((a, b) => b.submittedAt.localeCompare(a.submittedAt))
    .slice(0, BOUNDS.jobsListed);
  return { jobs: jobs.map(({ report: _bulky, ...job }) => hub.job(identity, job)) };
}

function stationFor(task: Task, { hub, named, station, identity }: Call<'submitIntent'>): Station {
  const isFree = ({ robot, isIdle }: Bridge): boolean => isIdle && hub.stationOf(robot.id)?.jobs.isIdle === true;
  return named ?? hub.stationOf(hub.fleet?.robotFor(task, identity, isFree).robot.id) ?? station;
}

function requireNamed({ named }: Pick<ById, 'named'>): void {
  if (!named)
    throw new Refused('invalid', 'query.robot: is missing. Say which robot of the fleet is meant.', 'query.robot');
}

export const workHandlers = {
  async submitIntent(call) {
    const { hub, session, identity, mark } = call;
    const { planner } = hub;
    const { text } = call.body;
    const job = await hub.retries.once(mark, () =>
      blaming('body.text', () => {
        const task = call.station.bridge.understand(text, identity);
        const station = stationFor(task, call);
        return station.submit({ kind: 'intent', text, ...task }, session, async (signal, id) => {
          const options = { planner, signal, text, request: requestOf(mark, id) };
          const { outcome, reason, discrepancies } = await station.bridge.run(task, identity, options);
          return { outcome, reason, ...(discrepancies && { discrepancies }) };
        });
      }),
    );
    return followed(call, job);
  },
  listIntents: (call) => listed(call, 'intent'),
  getIntent: (call) => followed(call, jobNamed(call, 'intent')),
  cancelIntent: (call) => cancelled(call, 'intent'),

  async submitAction(call) {
    const { hub, station, named, session, identity, mark, body } = call;
    const action = plainCopy(body.action);
    const job = await hub.retries.once(mark, async () => {
      // A stop that stood in the queue would come when there is nothing left to stop.
      if (proposesStop(body)) (named ?? hub).halt(`${identity.name} proposed a stop`);
      else requireNamed(call);
      return station.submit({ kind: 'action', action }, session, async (signal, id) => {
        const options = { planner: 'api', signal, request: requestOf(mark, id) };
        const report = await station.bridge.propose({ ...body, action }, identity, options);
        return { outcome: report.outcome, reason: report.reason, report };
      });
    });
    return followed(call, job);
  },
  listActions: (call) => listed(call, 'action'),
  getAction: (call) => followed(call, jobNamed(call, 'action')),
  cancelAction: (call) => cancelled(call, 'action'),

  async dryRun({ hub: { advisor }, station: { bridge }, named, identity, body: { action } }) {
    requireNamed({ named });
    const view = bridge.disclosure.view([identity.role]);
    const outside = outsideContext(view, action);
    if (outside) return { verdict: 'deny', violations: [outside] };
    const decision = await advisor.dryRun(identity.name, () => bridge.requestFor(action, identity));
    const { verdict, violations, suggestion } = decision;
    return view.redact({
      verdict,
      violations,
      suggestion,
      legs: 'terms' in decision ? decision.terms.legs : undefined,
    });
  },

  findRoute({ hub, station, named, identity, body }) {
    requireNamed({ named });
    const { journal, robot, disclosure } = station.bridge;
    const { world } = journal;
    const state = disclosure.view([identity.role]).state(world.state(robot.snapshot().readings));
    return routeSearch(hub, () =>
      blaming(`body.${Object.keys(body)[0]}`, () => hub.advisor.route(state, identity, body)),
    );
  },
} satisfies Partial<Handlers>;
