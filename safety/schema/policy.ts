import { z } from 'zod';
import { idSchema, positive, roleSchema } from './basics.ts';

const maxForce = z.strictObject({
  probe: positive.default(40).describe('Any probe, and any push of the arm'),
  grip: positive.default(80),
  lift: positive.default(150),
});

const wayOut = z.strictObject({ maxSpeed: positive.default(0.1), maxDistance: positive.max(10).default(1) });

const people = z.strictObject({
  presence: z
    .enum(['anywhere', 'zones', 'none'])
    .default('anywhere')
    .describe('Where an unseen person may be. A person who is seen always counts'),
  speed: positive.default(1.6).describe('How fast a person is assumed to approach, in m/s'),
  margin: positive.default(0.2).describe('Added to the separation distance'),
  radius: positive.default(0.25),
  nearDistance: positive.default(1).describe('Within this distance of a person, maxForce applies'),
  maxForce: positive.default(30),
  creepSpeed: positive.default(0.1).describe('A blind corner never slows the robot below this'),
});

const approval = z.strictObject({
  actions: z.array(z.enum(['navigate', 'jog', 'probe', 'pick', 'place'])).default([]),
  forceAbove: positive.optional(),
  speedAbove: positive.optional(),
  roles: z
    .array(z.enum(['operator', 'supervisor']))
    .min(1)
    .default(['supervisor'])
    .describe('Who may approve'),
  validFor: positive.default(60).describe('Seconds until an approval expires'),
  waitFor: positive.max(86_400).default(120).describe('Seconds for which an action waits for its approval'),
});

const monitor = z.strictObject({
  corridor: positive.default(0.05).describe('How far any part of the outline may stray from the permitted motion'),
  stopMargin: positive.default(0.04).describe('The gap that the robot keeps to whatever the scan shows'),
  maxPoseJump: positive.default(0.05),
  floorMemory: positive
    .max(600)
    .default(60)
    .describe('Seconds for which floor that has gone out of view counts as seen'),
  maxHold: positive.default(8).describe('Seconds to wait for the way to clear before the action ends'),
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
  .describe('The cartons that any of these keys names');

const contextRule = z.strictObject({
  roles: z.array(roleSchema).min(1),
  task: z
    .strictObject({ cartons: names, skus: names, bays: names })
    .optional()
    .describe('Holds only during a task that fits every key given'),
  cameras: z.array(z.enum(CAMERA_FEEDS)).default([...CAMERA_FEEDS]),
  cartons: z.union([z.enum(['all', 'task', 'none']), cartonChoice]).default('all'),
  except: cartonChoice.optional(),
  fields: z.array(z.enum(CARTON_FIELDS)).default([...CARTON_FIELDS]),
});

/** Every limit is positive, so no value turns a check off. docs/rules.md gives the reason for each default. */
export const policySchema = z.strictObject({
  clearance: positive.max(100).default(0.1).describe('Least distance from the outline to anything, in metres'),
  armClearance: positive.max(100).default(0.02).describe('The same for the extended arm and its load'),
  maxSpeed: positive.default(1.2),
  maxTurnRate: positive.default(1),
  maxRaisedSpeed: positive.default(0.25).describe('The top speed with a load that has not been lowered to the deck'),
  maxForce: maxForce.prefault({}),
  maxProbeDistance: positive.default(0.02),
  maxReadingAge: positive.default(0.25).describe('Seconds after which a reading is stale'),
  permitStartsWithin: positive.default(2).describe('Seconds from a decision to the start of its motion'),
  wayOut: wayOut.prefault({}),
  people: people.prefault({}),
  approval: approval.prefault({}),
  monitor: monitor.prefault({}),
  telemetry: z.record(metricNameSchema, metric).optional().describe('Settings for each metric, by its name'),
  context: z
    .array(contextRule)
    .default([])
    .describe('What each role is shown. The first rule that fits holds. A role that no rule names is shown everything'),
});

export type Policy = z.infer<typeof policySchema>;
export type ContextRule = z.infer<typeof contextRule>;
export type CartonChoice = z.infer<typeof cartonChoice>;
