import { outsideContext } from '../../runtime/informed.ts';
import { plainCopy } from '../../runtime/plain-copy.ts';
import { proposesStop } from '../../runtime/stops.ts';
import { BOUNDS, type Job } from '../contract.ts';
import { blaming, Refused } from '../refused.ts';
import { atMost, type Call, type Handlers, requestOf } from './handler.ts';

type ById = Call<'cancelIntent'> | Call<'cancelAction'> | Call<'cancelShift'>;
type Waiting = Pick<Call<'getIntent'>, 'station' | 'identity' | 'query' | 'gone'>;

/** How long a cancellation waits for the robot to stand, so that its answer can hold the outcome. */
const WIND_DOWN_SECONDS = 5;
const routeSearch = atMost(BOUNDS.searches, 'route searches');

export function jobNamed({ station, params: { id } }: Pick<ById, 'station' | 'params'>, kind: Job['kind']): Job {
  const job = station.jobs.get(id) ?? station.retries.job(id);
  if (job?.kind !== kind) throw new Refused('not-found', `There is no ${kind} with this id.`, 'params.id');
  return job;
}

export async function followed({ station, identity, query, gone }: Waiting, job: Job): Promise<Job> {
  await station.jobs.wait(job, query.wait ?? 0, gone);
  return station.job(identity, job);
}

export function cancelled(call: ById, kind: Job['kind']): Promise<Job> {
  const job = jobNamed(call, kind);
  const { name, role } = call.identity;
  if (role === 'planner' && job.by !== name) throw new Refused('forbidden', 'A planner may cancel only its own work.');
  call.station.jobs.cancel(job, `cancelled by ${name}`);
  return followed({ ...call, query: { wait: WIND_DOWN_SECONDS } }, job);
}

/** Without their reports, which are bulky. */
export function listed({ station, identity }: Pick<ById, 'station' | 'identity'>, kind: Job['kind']): { jobs: Job[] } {
  const jobs = station.jobs.list(kind).slice(0, BOUNDS.jobsListed);
  return { jobs: jobs.map(({ report: _bulky, ...job }) => station.job(identity, job)) };
}

export const workHandlers = {
  async submitIntent(call) {
    const { station, session, identity, mark } = call;
    const { bridge, planner } = station;
    const { text } = call.body;
    const job = await station.retries.once(mark, () =>
      blaming('body.text', () => {
        const task = bridge.understand(text, identity);
        return station.submit({ kind: 'intent', text, ...task }, session, async (signal, id) => {
          const options = { planner, signal, text, request: requestOf(mark, id) };
          const { outcome, reason, discrepancies } = await bridge.run(task, identity, options);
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
    const { station, session, identity, mark, body } = call;
    const action = plainCopy(body.action);
    const job = await station.retries.once(mark, async () => {
      // A stop that stood in the queue would come when there is nothing left to stop.
      if (proposesStop(body)) station.halt(`${identity.name} proposed a stop`);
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

  async dryRun({ station: { bridge, advisor }, identity, body: { action } }) {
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

  findRoute({ station, identity, body }) {
    const { journal, robot, disclosure } = station.bridge;
    const { world } = journal;
    const state = disclosure.view([identity.role]).state(world.state(robot.snapshot().readings));
    return routeSearch(station, () =>
      blaming(`body.${Object.keys(body)[0]}`, () => station.advisor.route(state, identity, body)),
    );
  },
} satisfies Partial<Handlers>;
