import { existsSync, readdirSync } from 'node:fs';
import { z } from 'zod';
import type { Abilities } from '../../safety/schema/abilities.ts';
import { idSchema, positive } from '../../safety/schema/basics.ts';
import { readDocument } from '../files/document.ts';
import { InputError } from '../input-error.ts';
import { packagedFile } from '../package.ts';
import { didYouMean, printable } from '../text.ts';
import { frameName, rosName } from './names.ts';
import { navigationSchema } from './navigation-profile.ts';
import { checkOwnArm, ownArmOf, ownArmProfileSchema } from './own-arm/profile.ts';
import { MAX_FRAME } from './wire/socket.ts';

const seconds = positive.max(60);

const axis = (joint: string) =>
  z
    .strictObject({
      joints: z.array(idSchema).min(1).max(16).default([joint]).describe('Their positions are added up'),
      scale: z
        .number()
        .refine((scale) => scale !== 0, 'must not be 0')
        .default(1),
      offset: z.number().default(0).describe('The reading is the sum × `scale` + `offset`'),
    })
    .prefault({});

const forceAxis = (name: 'x' | 'z') =>
  z
    .strictObject({
      axis: z.enum(['x', 'y', 'z']).default(name),
      sign: z.literal([1, -1]).default(1),
      tare: z.number().default(0).describe('Newtons taken off after the sign is applied'),
    })
    .prefault({});

const selfSector = z
  .strictObject({
    from: z.number().describe("In radians, as the scan's own angles run"),
    to: z.number(),
    within: positive.describe('A return at this range or beyond still counts'),
  })
  .refine(({ from, to }) => from <= to, { path: ['to'], message: 'must not be below from' });

const arm = z.strictObject({
  jointStates: rosName.default('/joint_states').describe('Several drivers may share it'),
  extension: axis('extension_joint'),
  lift: axis('lift_joint'),
  gripper: axis('gripper_joint'),
  otherJoints: z
    .array(idSchema)
    .max(32)
    .default([])
    .describe("Without the guard: the arm controller's further joints, which each goal keeps where they are"),
  trajectoryAction: rosName.default('/arm_controller/follow_joint_trajectory').describe('Without the guard'),
  gripperAction: rosName.default('/gripper_controller/gripper_cmd').describe('Without the guard'),
  gripperType: z
    .enum(['GripperCommand', 'ParallelGripperCommand'])
    .optional()
    .describe("Without the guard. Default: what the controller's parameters show, or else `GripperCommand`"),
});

const deadlines = z.strictObject({
  connect: seconds.default(5).describe('From dialling until every reading has arrived'),
  fresh: seconds.default(0.25).describe("Odometry, the guard's status and the echo are stale after this"),
  stall: seconds.default(0.75).describe('Once odometry has been stale this long, the link is lost'),
  transform: seconds.default(1.5).describe('A transform on /tf that is older is not used'),
  service: seconds.default(2).describe("For a service's answer"),
  goal: seconds.default(2).describe("For an answer to a goal, on top of the motion's own time"),
});

/** Maps the typed actions and readings to one robot's topics and actions. docs/reference.md lists the keys. */
export const profileSchema = z
  .strictObject({
    version: z.literal(1),
    name: idSchema,
    notes: z.array(z.string().max(500)).default([]).describe('Shown as warnings on each connection'),
    guard: z.boolean().describe('Whether commands go through the guard node on the robot'),
    guardTopics: z
      .strictObject({ command: rosName.default('/pickbridge/command'), status: rosName.default('/pickbridge/status') })
      .prefault({}),
    frames: z.strictObject({ map: frameName.default('map'), base: frameName.default('base_link') }).prefault({}),
    tf: z.strictObject({ topic: rosName.default('/tf'), staticTopic: rosName.default('/tf_static') }).prefault({}),
    base: z
      .strictObject({
        odometry: rosName.default('/odom').describe('In any frame that TF joins to the map'),
        command: rosName.default('/cmd_vel').describe('Without the guard: where velocities go'),
        stamped: z.boolean().default(false).describe('TwistStamped instead of Twist'),
        heartbeat: rosName
          .default('/pickbridge/heartbeat')
          .describe(
            'Without the guard: `std_msgs/Bool` false at 25 Hz, for a twist_mux lock, which blocks late velocities but stops nothing. The link also uses this name plus `_echo`',
          ),
        stopService: rosName.optional().describe('Without the guard: called without arguments to end a motion'),
        maxSpeed: positive.optional().describe("The robot's top speed, if it is below the site's"),
      })
      .prefault({}),
    scan: z
      .strictObject({
        topic: rosName.default('/scan'),
        cbor: z.boolean().default(true).describe('JSON cannot tell "no return" from "too close"'),
        zero: z
          .enum(['noReturn', 'blind'])
          .optional()
          .describe('What a range of 0 means. Default: no return, unless the scanner says that in another way'),
        self: z
          .array(selfSector)
          .max(64)
          .default([])
          .describe('Where the scanner sees the robot itself. Those beams count as blind'),
      })
      .prefault({}),
    navigation: navigationSchema.optional(),
    arm: arm.optional(),
    ownArm: ownArmProfileSchema.optional().describe("In place of `arm`: the robot's own servers pick and place"),
    armNote: z.string().max(500).optional().describe('Why there is no arm section, in words for the operator'),
    force: z
      .strictObject({ topic: rosName.default('/wrist_force'), push: forceAxis('x'), lift: forceAxis('z') })
      .optional(),
    cartons: z
      .strictObject({
        topic: rosName.default('/detections/cartons'),
        idPrefix: z.string().max(100).default('C-').describe('Goes before an integer id'),
        ids: z.record(z.string(), idSchema).default({}).describe("From the detector's id to the carton's"),
        minScore: z.number().min(0).max(1).default(0),
        floor: z.number().default(0).describe('The height of the floor in the base frame'),
        optional: z.boolean().default(false).describe('Connect without it if it is silent'),
      })
      .optional(),
    people: z
      .strictObject({
        topic: rosName.default('/detections/people'),
        optional: z.boolean().default(false).describe('Connect without it if it is silent'),
      })
      .optional(),
    battery: z
      .strictObject({
        topic: rosName.default('/battery_state'),
        full: z.literal([1, 100]).default(1).describe('The `percentage` of a full battery. Some drivers give 100'),
      })
      .prefault({})
      .describe('Read only if the site gives the robot a `battery`'),
    image: z
      .strictObject({
        topic: rosName.default('/camera/image_raw').describe('No decision depends on it'),
        compressed: z.boolean().default(false),
        period: seconds.default(1).describe('Seconds between images'),
      })
      .optional(),
    deadlines: deadlines.prefault({}),
    maxFrameBytes: z
      .number()
      .int()
      .min(4096)
      .max(MAX_FRAME)
      .default(8 * 1024 * 1024)
      .describe('A larger frame is dropped unread. One above 128 MiB closes the socket'),
  })
  .superRefine(checkOwnArm)
  .refine((profile) => profile.arm === undefined || profile.armNote === undefined, {
    path: ['armNote'],
    message: 'says why there is no arm, but the profile has one',
  })
  .refine(({ arm }) => arm?.otherJoints.every((joint) => isNamedOnce(joint, goalJoints(arm))) ?? true, {
    path: ['arm', 'otherJoints'],
    message: 'names a joint twice, or one of the extension or the lift',
  })
  .refine(({ guard, arm }) => !guard || arm === undefined || Math.min(arm.extension.scale, arm.lift.scale) > 0, {
    path: ['arm'],
    message: 'the guard needs a positive scale for extension and lift, to know which way a force opposes them',
  });

export type Profile = z.infer<typeof profileSchema>;
export type ArmProfile = z.infer<typeof arm>;
export type SelfSector = z.infer<typeof selfSector>;
export type Axis = ArmProfile['lift'];

const DEFAULT_PROFILE = 'twin';

export function shippedProfiles(): string[] {
  return readdirSync(packagedFile('profiles')).map((file) => file.replace(/\.yaml$/, ''));
}

export function loadProfile(nameOrFile: string = DEFAULT_PROFILE): Profile {
  const shipped = shippedProfiles();
  if (shipped.includes(nameOrFile)) return readDocument(packagedFile('profiles', `${nameOrFile}.yaml`), profileSchema);
  if (existsSync(nameOrFile)) return readDocument(nameOrFile, profileSchema);
  throw new InputError(
    `--profile: "${printable(nameOrFile)}" is neither a file nor a shipped profile (${shipped.join(', ')}).` +
      didYouMean(nameOrFile, shipped),
  );
}

/** Where each joint of an axis stands when the axis reads `value`. Telescoping joints share the way evenly. */
export function jointPosition({ joints, scale, offset }: Axis, value: number): number {
  return (value - offset) / scale / joints.length;
}

/** The joints that a goal of the arm names. */
export function goalJoints({ extension, lift, otherJoints }: ArmProfile): string[] {
  return [...extension.joints, ...lift.joints, ...otherJoints];
}

function isNamedOnce(joint: string, joints: string[]): boolean {
  return joints.indexOf(joint) === joints.lastIndexOf(joint);
}

export function abilitiesOf(profile: Profile, people: boolean): Abilities {
  const { arm, ownArm, armNote = `the profile "${profile.name}" has no arm`, base, navigation, guard } = profile;
  return {
    arm: arm !== undefined,
    ...(ownArm ? { ownArm: ownArmOf(ownArm) } : arm === undefined && { armNote }),
    force: (profile.force ?? ownArm?.wrench) !== undefined,
    camera: profile.cartons !== undefined,
    people,
    ...(base.maxSpeed !== undefined && { maxSpeed: base.maxSpeed }),
    ...(navigation && { navigation: { corridor: navigation.corridor, guarded: guard } }),
  };
}
