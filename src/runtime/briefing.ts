import type { Trial } from '../../adapters/ports/beliefs.ts';
import type { Planner, PlannerContext } from '../../adapters/ports/planner.ts';
import type { Task } from '../../adapters/ports/task.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../safety/schema/site.ts';
import { sha256 } from '../log/merkle.ts';
import type { BodyOf } from '../log/records/record.ts';
import { builtInPlanner } from '../planning/built-in/built-in.ts';
import { groundingView } from '../state/grounding/view.ts';
import { permittedImage } from './context/camera.ts';
import type { PermittedView } from './context/view.ts';
import type { Briefing } from './fault-hooks.ts';
import type { Loop } from './loop.ts';
import type { TakenStep } from './step.ts';

export interface Order {
  task: Task;
  text: string;
  asker: Identity;
  /** As whom the planner acts. */
  identity: Identity;
  planner: Planner;
  trial: Trial | undefined;
  signal: AbortSignal;
  /** What the planner may see now. */
  view(): PermittedView;
}

/** The task's own, and those last touched. */
const CARTONS_DESCRIBED = 3;

const siteCopies = new WeakMap<Site, Site>();

/** One copy for all steps, since its maps are large and a planner indexes them. */
function plannersCopy(site: Site, cartons: Site['cartons']): Site {
  const copy =
    siteCopies.get(site) ??
    structuredClone({ ...site, cartons: [], operators: [], policy: { ...site.policy, context: [] } });
  siteCopies.set(site, copy);
  copy.cartons = cartons;
  return copy;
}

function contextOf(
  { journal: { world }, robot, lanes }: Loop,
  { task, identity, trial, signal, planner }: Order,
  view: PermittedView,
  steps: readonly TakenStep[],
): PlannerContext {
  const { now, readings } = robot.snapshot();
  const { cartons, others, ...state } = view.state(world.state(readings));
  const history = steps.map(({ after: _holdsWhatIsWithheld, ...step }) => view.report(step));
  // Copies, so that a planner which writes to its context changes nothing that the authority reads.
  const own = structuredClone({ task, identity, state, people: world.people, history, ...(trial && { trial }) });
  // The built-in planner writes nothing, and copies of a large stock would have to be indexed anew at each step.
  const handed = <T>(stock: T): T => (planner === builtInPlanner ? stock : structuredClone(stock));
  const grounding = groundingView(world.grounding, view, { carton: task.carton, most: CARTONS_DESCRIBED });
  const site = plannersCopy(world.site, handed(view.cartons(world.site.cartons)));
  const spec = site.robots.find(({ id }) => id === robot.id) as RobotSpec;
  const whole = { ...own.state, cartons: handed(cartons), ...(others && { others: handed(others) }) };
  return { ...own, state: whole, grounding, site, robot: spec, now, signal, ...(lanes && { lanes }) };
}

/** What the planner is told before its next step. `task` and `observation` are records. */
export function briefingOf(
  loop: Loop,
  order: Order,
  view: PermittedView,
  { steps, ...records }: { steps: readonly TakenStep[]; task: number; observation: number },
): Briefing {
  const context = contextOf(loop, order, view, steps);
  const shown: BodyOf<'context'> = { type: 'context', ...records, ...view.shown(context.state) };
  if (view.grant.cameras.includes('image')) {
    context.image = async () => {
      const picture = await permittedImage(loop.robot, view);
      if (picture) shown.image = sha256(Buffer.from(picture.data, 'base64'));
      return picture;
    };
  }
  const belief = loop.journal.world.grounding.beliefs.latest;
  const movable = context.grounding.cartons.find(({ id }) => id === order.task.carton)?.movable;
  return {
    context,
    shown,
    basis: { ...(belief !== undefined && { belief }), ...(movable !== undefined && { movable }) },
  };
}
