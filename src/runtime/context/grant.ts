import { InputError } from '../../../adapters/input-error.ts';
import type { Task } from '../../../adapters/ports/task.ts';
import { didYouMean, printable } from '../../../adapters/text.ts';
import { edgesOf, encloses } from '../../../safety/geometry/plane.ts';
import type { Role } from '../../../safety/schema/basics.ts';
import { CAMERA_FEEDS, CARTON_FIELDS, type CartonChoice, type ContextRule } from '../../../safety/schema/policy.ts';
import type { Carton, Site } from '../../../safety/schema/site.ts';

/** What the policy lets someone see. */
export interface Grant {
  cameras: ContextRule['cameras'];
  fields: ContextRule['fields'];
  /** Absent if every carton is shown. */
  shows?: (carton: Carton) => boolean;
}

/** A task, with the inventory's record of its carton. */
export interface Scope extends Task {
  sku: string | undefined;
}

const NOTHING: Omit<ContextRule, 'roles'> = { cameras: [], cartons: 'none', fields: [] };

const isListed = (names: readonly string[] | undefined, name: string | undefined): boolean =>
  name !== undefined && names?.includes(name) === true;

function fits({ task }: ContextRule, scope: Scope | undefined): boolean {
  if (!task) return true;
  const allows = (names: string[] | undefined, name: string | undefined): boolean => !names || isListed(names, name);
  return (
    scope !== undefined &&
    allows(task.cartons, scope.carton) &&
    allows(task.skus, scope.sku) &&
    allows(task.bays, scope.bay)
  );
}

function isChosen(choice: ContextRule['cartons'] | CartonChoice, carton: Carton, site: Site, scope?: Scope): boolean {
  if (choice === 'all' || choice === 'none') return choice === 'all';
  const { task, ids, skus, zones }: CartonChoice = choice === 'task' ? { task: true } : choice;
  const [x, y] = carton.pose;
  return (
    (task === true && carton.id === scope?.carton) ||
    isListed(ids, carton.id) ||
    isListed(skus, carton.sku) ||
    (zones !== undefined &&
      site.zones.some(({ id, polygon }) => zones.includes(id) && encloses(edgesOf(polygon), [x, y])))
  );
}

/** What all of these roles may see. A role that rules name, none of which fits the task, sees nothing. */
export function grantOf(site: Site, roles: readonly Role[], scope?: Scope): Grant {
  const rules = roles.flatMap((role) => {
    const naming = site.policy.context.filter((rule) => rule.roles.includes(role));
    return naming.length === 0 ? [] : [naming.find((rule) => fits(rule, scope)) ?? NOTHING];
  });
  const shows = (carton: Carton): boolean =>
    rules.every(
      ({ cartons, except = 'none' as const }) =>
        isChosen(cartons, carton, site, scope) && !isChosen(except, carton, site, scope),
    );
  return {
    cameras: CAMERA_FEEDS.filter((feed) => rules.every(({ cameras }) => cameras.includes(feed))),
    fields: CARTON_FIELDS.filter((field) => rules.every(({ fields }) => fields.includes(field))),
    ...(rules.some(({ cartons, except }) => cartons !== 'all' || except) && { shows }),
  };
}

/** A misspelt zone would show what it was meant to hide. Cartons are not checked, since one may be stocked later. */
export function requireSoundRules({ policy, zones, bays }: Site): void {
  for (const [index, { task, cartons, except }] of policy.context.entries()) {
    const named = [
      { kind: 'bay', known: bays, names: task?.bays },
      { kind: 'zone', known: zones, names: typeof cartons === 'string' ? [] : cartons.zones },
      { kind: 'zone', known: zones, names: except?.zones },
    ];
    for (const { kind, known, names = [] } of named) {
      const ids = known.map(({ id }) => id);
      const unknown = names.find((name) => !ids.includes(name));
      if (unknown === undefined) continue;
      throw new InputError(
        `policy.context[${index}]: the site has no ${kind} "${printable(unknown)}".${didYouMean(unknown, ids)}`,
      );
    }
  }
}
