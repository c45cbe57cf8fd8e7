import { z } from 'zod';
import { Shape } from '../../../safety/geometry/shape.ts';
import { beyond } from '../../../safety/plan/own-arm.ts';
import { positive } from '../../../safety/schema/basics.ts';
import { armPromisesSchema, type OwnArm } from '../../../safety/schema/own-arm.ts';
import type { SkillGoal } from '../../ports/skill.ts';
import { rosName } from '../names.ts';
import { placeholdersOf, templateFlaws } from './template.ts';

/** Nearer than this, a camera could not tell a carton that is carried from one that was never picked. */
const CARRY_APART = 0.2;
const MAX_JOINTS = 32;

const server = (skill: SkillGoal['skill']) =>
  z
    .strictObject({
      action: rosName.optional(),
      type: z
        .string()
        .regex(/^[a-z]\w*\/[A-Z]\w*$/, 'must be package/Name, such as my_msgs/Pick, with no "action/" between')
        .optional()
        .describe("The action's type, as `package/Name`"),
      service: rosName.optional().describe('In place of `action`. It must answer only when the arm is done'),
      goal: z
        .record(z.string(), z.unknown())
        .default({})
        .describe(`The goal or request. These values are filled in: ${placeholdersOf(skill).join(', ')}`),
    })
    .superRefine(({ action, type, service, goal }, context) => {
      const flaws = templateFlaws(goal, placeholdersOf(skill), ['goal']);
      if ((action === undefined) === (service === undefined))
        flaws.push({ path: [], message: 'needs either action or service' });
      else if ((action === undefined) !== (type === undefined))
        flaws.push({ path: ['type'], message: 'is needed for an action, and only for one' });
      for (const flaw of flaws) context.addIssue({ code: 'custom', ...flaw });
    });

const evidence = z.strictObject({
  detections: z.boolean().default(false).describe('The `cartons` feed must show the carton at `carry`'),
  barcode: rosName.optional().describe("`std_msgs/String`: the carton's id, read while the gripper holds it"),
  load: rosName.optional().describe('`std_msgs/Bool` at 10 Hz or more: whether the gripper holds something'),
  weight: positive.optional().describe('The least that `wrench` reads upward or downward under a load, in N'),
});

const fields = armPromisesSchema.extend({
  jointStates: rosName.default('/joint_states'),
  pick: server('pick'),
  place: server('place'),
  stow: server('stow').optional().describe('Brings the arm in after a cancel, and keeps its hold'),
  stopService: rosName.optional().describe('Called without arguments to stop the arm. Needed with any `service`'),
  wrench: rosName
    .optional()
    .describe("`geometry_msgs/WrenchStamped`, without the gripper's own weight. Without it no force is watched"),
  evidence: evidence.describe('All that is named here must agree before a pick is `verified`'),
});

export type OwnArmProfile = z.infer<typeof fields>;
export type ServerProfile = OwnArmProfile['pick'];

export function serversOf({ pick, place, stow }: OwnArmProfile): ServerProfile[] {
  return [pick, place, ...(stow ? [stow] : [])];
}

/** Each once, as the guard's `--cancel-actions` takes them. */
export function actionsOf(arm: OwnArmProfile | undefined): string[] {
  return [...new Set((arm ? serversOf(arm) : []).flatMap(({ action }) => action ?? []))];
}

export function servicesOf(arm: OwnArmProfile): string[] {
  const called = serversOf(arm).flatMap(({ service }) => service ?? []);
  return called.length > 0 ? [...new Set([...called, ...(arm.stopService ? [arm.stopService] : [])])] : [];
}

function flawsOf(arm: OwnArmProfile): [isFlawed: boolean, path: string[], message: string][] {
  const { joints, area, reach, carry } = arm;
  const { detections, barcode, load, weight } = arm.evidence;
  const feels = load !== undefined || weight !== undefined;
  const count = Object.keys(joints).length;
  const swept = new Shape([area]);
  const apart = Math.hypot(beyond(carry[0], reach.x), beyond(carry[1], reach.y), beyond(carry[2], reach.z));
  const spans = Object.entries(joints).flatMap(([name, limits]) =>
    (['stowed', 'carrying'] as const).map((key): ReturnType<typeof flawsOf>[number] => [
      limits[key]?.some((end) => beyond(end, limits.range) > 0) ?? false,
      ['joints', name, key],
      'must lie within range',
    ]),
  );
  return [
    [count === 0 || count > MAX_JOINTS, ['joints'], `needs 1 to ${MAX_JOINTS} joints`],
    ...spans,
    [reach.x.some((x) => reach.y.some((y) => swept.gapTo([x, y]) > 1e-9)), ['reach'], 'must lie within area'],
    [apart < CARRY_APART, ['carry'], `must be at least ${CARRY_APART} m from reach, or a pick would show no change`],
    [!detections && !feels, ['evidence'], "needs detections, load or weight: a server's own word is no evidence"],
    [barcode !== undefined && !feels, ['evidence', 'barcode'], 'needs load or weight, to know that the code is held'],
    [weight !== undefined && arm.wrench === undefined, ['evidence', 'weight'], 'needs ownArm.wrench'],
    [
      arm.stopService === undefined && servicesOf(arm).length > 0,
      ['stopService'],
      'is needed, because the call of a service cannot be cancelled',
    ],
  ];
}

export const ownArmProfileSchema = fields.superRefine((arm, context) => {
  for (const [isFlawed, path, message] of flawsOf(arm))
    if (isFlawed) context.addIssue({ code: 'custom', path, message });
});

interface Sections {
  ownArm?: OwnArmProfile;
  arm?: object;
  armNote?: string;
  force?: object;
  cartons?: object;
}

/** How the section must agree with the rest of its profile. */
export function checkOwnArm({ ownArm, ...profile }: Sections, context: z.RefinementCtx): void {
  if (!ownArm) return;
  const flaw = (path: string[], message: string): void => context.addIssue({ code: 'custom', path, message });
  for (const key of ['arm', 'armNote'] as const) if (profile[key]) flaw([key], 'cannot stand beside ownArm');
  if (profile.force) flaw(['force'], 'is for the arm section. Name the topic in ownArm.wrench');
  if (ownArm.evidence.detections && !profile.cartons)
    flaw(['ownArm', 'evidence', 'detections'], 'needs a cartons section');
}

/** What the authority and the log are told of it. */
export function ownArmOf({ joints, area, reach, carry, seconds, stopsWithin, stow, evidence }: OwnArmProfile): OwnArm {
  const { detections, barcode, load, weight } = evidence;
  return {
    ...{ joints, area, reach, carry, seconds, stopsWithin },
    canStow: stow !== undefined,
    evidence: { detections, barcode: barcode !== undefined, load: load !== undefined, ...(weight && { weight }) },
  };
}

/** Which promises are weaker than with an arm that the bridge steers. */
export function ownArmWarnings({ ownArm, guard }: Sections & { guard: boolean }): [boolean, string][] {
  if (!ownArm) return [];
  const { detections, barcode } = ownArm.evidence;
  const hasService = servicesOf(ownArm).length > 0;
  return [
    [true, "The robot's own servers move the arm, so its limits are supervised: the bridge can only watch and cancel."],
    [!guard && !hasService, 'No guard: if the link dies, the arm finishes its goal, and nobody watches for people.'],
    [hasService, 'If the link dies, the arm finishes a service call: not even the guard can cancel one.'],
    [ownArm.wrench === undefined, "No wrench: the arm's force is not watched, and zones that limit force refuse it."],
    [ownArm.stow === undefined, 'No stow: after a cancel, a person must bring the arm in.'],
    [!detections && barcode === undefined, 'Neither detections nor a barcode as evidence: a pick is never verified.'],
  ];
}
