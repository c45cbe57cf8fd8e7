import { InputError } from '../../../adapters/input-error.ts';
import type { Task } from '../../../adapters/ports/task.ts';
import type { Role } from '../../../safety/schema/basics.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import type { Names } from '../../planning/directory.ts';
import { taskIn } from '../../planning/intent.ts';
import type { World } from '../../state/world.ts';
import type { Journal } from '../journal.ts';
import { grantOf } from './grant.ts';
import { PermittedView } from './view.ts';

const MAX_VIEWS = 64;

/** The one source of permitted views. */
export class Disclosure {
  readonly #world: World;
  /** Earlier records name cartons that have since left. */
  readonly #everKnown = new Map<string, Carton>();
  readonly #views = new Map<string, PermittedView>();
  #version: string | undefined;

  constructor(journal: Journal) {
    this.#world = journal.world;
    if (journal.world.site.policy.context.length === 0) return;
    this.#catchUp();
    journal.listenToAll(() => this.#catchUp());
  }

  /** What all of these roles may see, during this task or outside any. */
  view(roles: readonly Role[], task?: Task): PermittedView {
    const key = JSON.stringify([roles, task?.carton, task?.bay]);
    const known = this.#views.get(key);
    if (known) return known;
    const scope = task && { ...task, sku: this.#everKnown.get(task.carton ?? '')?.sku };
    const view = new PermittedView(
      grantOf(this.#world.site, roles, scope),
      this.#everKnown,
      !roles.includes('planner'),
      this.#world.site,
    );
    if (this.#views.size >= MAX_VIEWS) this.#views.clear();
    this.#views.set(key, view);
    return view;
  }

  /** A role can name only a carton that it would be shown during a task for it. */
  nameable(role: Role): Carton[] {
    const { site } = this.#world;
    const cartons = [...this.#world.cartons.values()];
    const outside = this.view([role]);
    if (outside.isWhole) return cartons;
    const canAskFor = (carton: Carton): boolean =>
      site.bays.some(
        ({ id: bay }) => grantOf(site, [role], { carton: carton.id, bay, sku: carton.sku }).shows?.(carton) ?? true,
      );
    const hasSkus = outside.grant.fields.includes('sku');
    return cartons.filter(canAskFor).map(({ sku, ...carton }) => ({ ...carton, ...(hasSkus && sku && { sku }) }));
  }

  /** The task that an intent names. */
  understand(intent: string | Task, role?: Role): Task {
    const { site, robot } = this.#world;
    const { bays, racks, places } = site;
    const among = (cartons: Names['cartons']): Task =>
      this.#permitted(taskIn(intent, { cartons, bays, racks, places, maxLift: robot.arm.maxLift }), role);
    const cartons = [...this.#world.cartons.values()];
    const outside = role && this.view([role]);
    if (!role || !outside || outside.isWhole) return among(cartons);
    try {
      return among(this.nameable(role));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // An error suggests names, so it may know only those that are shown anyway.
      return among(outside.cartons(cartons));
    }
  }

  #permitted(task: Task, role: Role | undefined): Task {
    if (!role || task.carton === undefined || this.view([role], task).shows(task.carton)) return task;
    const during = task.bay === undefined ? 'for an inspection' : `during a task for ${task.bay}`;
    throw new InputError(`The policy does not show ${task.carton} to a ${role} ${during}.`);
  }

  #catchUp(): void {
    const { cartons } = this.#world;
    // In a fleet, a carton may come or go without any change for this robot.
    const version = `${this.#world.version} ${cartons.size}`;
    if (version === this.#version) return;
    this.#version = version;
    for (const [id, carton] of cartons) this.#everKnown.set(id, carton);
    this.#views.clear();
  }
}
