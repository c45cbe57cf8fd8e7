import { z } from 'zod';
import { idSchema, positive, roleSchema } from './basics.ts';

const maxForce = z.strictObject({
  probe: positive
    .default(40)
    .describe('The force of any probe or push, in N. The default slides 10 kg at a friction of 0.4'),
  grip: positive.default(80).describe('In N. At the default, two pads with a friction of 0.8 hold 128 N, or 13 kg'),
  lift: positive
    .default(150)
    .describe('In N. The default lifts about 15 kg. A bolted carton gets no more pull than this'),
});

const wayOut = z.strictObject({
  maxSpeed: positive
    .default(0.1)
    .describe('The top speed of a recovery move. The default robot stops from it in 15 mm'),
  maxDistance: positive
    .max(10)
    .default(1)
    .describe("The longest recovery move. It exceeds the default robot's length, so one move clears an edge"),
});

const people = z.strictObject({
  presence: z
    .enum(['anywhere', 'zones', 'none'])
    .default('anywhere')
    .describe('Where an unseen person may be. `none` suits a fenced cell. A person who is seen always counts'),
  speed: positive.default(1.6).describe('How fast a person is assumed to approach. The default is a brisk walk'),
  margin: positive.default(0.2).describe('Added to the separation distance, for a hand or foot ahead of the body'),
  radius: positive.default(0.25).describe('The radius of a person. A scan shadow needs this much room to hide one'),
  nearDistance: positive
    .default(1)
    .describe("Within this distance of a person, about an arm's length, `people.maxForce` applies"),
  maxForce: positive.default(30).describe('Enough to move the arm with a load. It is not a biomechanical limit'),
  creepSpeed: positive.default(0.1).describe('The lowest speed at a blind corner, where the formula would allow none'),
});

const approval = z.strictObject({
  actions: z
    .array(z.enum(['navigate', 'jog', 'probe', 'pick', 'place']))
    .default([])
    .describe('Actions that always need approval'),
  forceAbove: positive.optional().describe('Any higher force in a permit needs approval'),
  speedAbove: positive.optional().describe('A higher speed needs approval'),
  roles: z
    .array(z.enum(['operator', 'supervisor']))
    .min(1)
    .default(['supervisor'])
    .describe('Who may approve'),
  validFor: positive
    .default(60)
    .describe('Seconds until an approval expires, because what the approver saw is then out of date'),
  waitFor: positive
    .max(86_400)
    .default(120)
    .describe('Seconds until an unanswered action is refused, so that it cannot block the robot'),
});

const monitor = z.strictObject({
  corridor: positive.default(0.05).describe('How far the outline may stray from the permitted motion'),
  stopMargin: positive
    .default(0.04)
    .describe(
      'The gap kept to scan returns: four times the scan noise, and below `clearance` so that permitted walls pass',
    ),
  maxPoseJump: positive
    .default(0.05)
    .describe('How far the pose may differ from dead reckoning. It must exceed normal pose noise'),
  floorMemory: positive
    .max(600)
    .default(60)
    .describe('Seconds for which floor out of view counts as seen. Enough to back out after a pick'),
  maxHold: positive.default(8).describe('Seconds until a hold ends the action. Enough for someone to walk past'),
});

export const metricNameSchema = z
  .string()
  .regex(/^[A-Za-z][\w.-]{0,39}$/, 'needs a letter, then up to 39 letters, digits, dots, dashes or underscores');

const metric = z.strictObject({
  scale: positive.optional().describe('The reading whose importance is 1'),
  limit: positive.optional().describe('A reading beyond this, either way from 0, is an anomaly'),
  check: z.enum(['link', 'sensors', 'arm']).optional().describe('The self-check that an anomaly calls for'),
});

export const CAMERA_FEEDS = ['detections', 'image'] as const;
export const CARTON_FIELDS = ['sku', 'color', 'mass'] as const;

const names = z.array(idSchema).optional();

const cartonChoice = z
  .strictObject({
    task: z.boolean().optional().describe("The task's own carton"),
    ids: names,
    skus: names,
    zones: names.describe('Cartons whose centre is in one of these zones'),
  })
  .describe('The cartons that match any of these keys');

const contextRule = z.strictObject({
  roles: z.array(roleSchema).min(1),
  task: z
    .strictObject({ cartons: names, skus: names, bays: names })
    .optional()
    .describe('Applies only during a task that matches every key given'),
  cameras: z.array(z.enum(CAMERA_FEEDS)).default([...CAMERA_FEEDS]),
  cartons: z.union([z.enum(['all', 'task', 'none']), cartonChoice]).default('all'),
  except: cartonChoice.optional(),
  fields: z.array(z.enum(CARTON_FIELDS)).default([...CARTON_FIELDS]),
});

/** Every limit is positive, so no value turns a check off. Each description gives the reason for the default. */
export const policySchema = z.strictObject({
  clearance: positive
    .max(100)
    .default(0.1)
    .describe(
      'The least gap around the outline, in metres. It must exceed `monitor.corridor` plus `poseError`, of which at most 0.025 counts',
    ),
  armClearance: positive
    .max(100)
    .default(0.02)
    .describe('The same for the arm and its load. The base is at rest then, and cartons stand close together'),
  maxSpeed: positive.default(1.2).describe('The default is a walking pace. The default robot stops from it in 0.84 m'),
  maxTurnRate: positive.default(1).describe("In rad/s. It keeps the default robot's corners below 0.5 m/s"),
  maxRaisedSpeed: positive
    .default(0.25)
    .describe('The top speed with a load over 0.1 m above the deck, which makes the robot top-heavy'),
  maxForce: maxForce.prefault({}),
  maxProbeDistance: positive
    .default(0.02)
    .describe('The longest probe: ten times the 2 mm that a tap needs, and within `armClearance`'),
  maxReadingAge: positive
    .default(0.25)
    .describe(
      'Seconds until a reading is stale. A 10 Hz sensor may miss one frame. The camera gets four times as long',
    ),
  permitStartsWithin: positive
    .default(2)
    .describe('Seconds from decision to motion: enough to sync the log, and little for the scene to change'),
  wayOut: wayOut.prefault({}),
  people: people.prefault({}),
  approval: approval.prefault({}),
  monitor: monitor.prefault({}),
  telemetry: z.record(metricNameSchema, metric).optional().describe('Settings for each metric, by its name'),
  harmless: z
    .array(z.string().regex(/^(\/[A-Za-z_]\w*)+$/, 'must be a full ROS name, such as /lights'))
    .optional()
    .describe('Topics and services of the robot that clients of the gate may use. They are not judged'),
  context: z.array(contextRule).default([]).describe('What each role is shown. The first matching rule applies'),
});

export type Policy = z.infer<typeof policySchema>;
export type ContextRule = z.infer<typeof contextRule>;
export type CartonChoice = z.infer<typeof cartonChoice>;
