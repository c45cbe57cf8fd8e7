import { z } from 'zod';
import type { Point } from '../../safety/schema/basics.ts';
import type { Detection, ScanReading } from '../../safety/schema/readings.ts';
import type { Snapshot } from '../../safety/schema/state.ts';

/** What the arm felt at a carton. */
const touchSchema = z.object({
  at: z.number().optional().describe('When the finger came to rest'),
  carton: z.string().optional().describe('The carton that the camera showed at the fingertip just then'),
  felt: z.boolean().describe('Whether the finger met resistance'),
  extension: z.number().describe('Where it came to rest'),
  gripped: z.boolean().optional(),
  slipped: z.boolean().optional().describe('Whether the pads came off during the lift'),
  moved: z.number().optional().describe('How far the encoders say that the carton was pushed or raised'),
  seenRise: z.number().optional().describe('How far the camera saw it raised'),
  force: z.number().optional().describe('What the push or the lift took: at a stall, the cap; aloft, the weight'),
});

/** The effect receipt: what the sensors said while an action ran. It is evidence, not yet an outcome. */
export const effectSchema = z.object({
  status: z.enum(['completed', 'failed', 'stopped', 'refused', 'unknown']),
  endedBy: z.enum(['skill', 'monitor', 'request', 'link', 'permit']).describe('The component that ended it'),
  limits: z
    .enum(['enforced', 'supervised'])
    .optional()
    .describe(
      '`enforced` if every command passed the monitor first, `supervised` if it could only watch and cancel. Absent if nothing was to move',
    ),
  steered: z.number().optional().describe("The metres of the path along which the robot's own stack steered"),
  commanded: z.number().optional().describe('In a steered jog, the metres that the outline was told to travel'),
  cause: z.string().optional(),
  detail: z.string().optional(),
  startedAt: z.number(),
  interruptedAt: z.number().optional(),
  endedAt: z.number().describe('When the robot stood again'),
  peak: z.object({
    speed: z.number(),
    turnRate: z.number(),
    push: z.number(),
    lift: z.number(),
    grip: z.number().optional().describe('Absent if the gripper does not report it'),
  }),
  legPeaks: z
    .array(z.tuple([z.number(), z.number(), z.number()]))
    .describe('[leg, speed, turn rate] for each leg driven'),
  closest: z.number().optional().describe('The least gap that the scan showed from the moving base, if under 1 m'),
  nearestPerson: z
    .object({ distance: z.number(), at: z.number(), speed: z.number(), position: z.tuple([z.number(), z.number()]) })
    .optional()
    .describe("The least gap from the outline to a detected person's body, with its time and the base's speed"),
  separation: z
    .object({ distance: z.number(), at: z.number(), speed: z.number() })
    .optional()
    .describe(
      'The command that left the least room before a detected person within 4 m: the gap, its time and its speed',
    ),
  people: z
    .array(z.tuple([z.number(), z.number(), z.number()]))
    .optional()
    .describe('[time, x, y] of each detected person within 4 m, twice a second'),
  track: z.array(z.tuple([z.number(), z.number(), z.number(), z.number()])).describe('[time, x, y, yaw]'),
  holds: z.array(z.object({ cause: z.string(), at: z.number(), seconds: z.number() })),
  slowed: z.record(z.string(), z.number()).describe('Seconds for which the monitor slowed the robot, by cause'),
  armTravel: z.number().optional().describe("The range that the extension's encoder covered"),
  joints: z
    .record(z.string(), z.tuple([z.number(), z.number()]))
    .optional()
    .describe("The least and the most that each joint of the robot's own arm read"),
  seenReach: z.number().optional().describe('In a self-check, how far the camera saw the arm out'),
  stop: z
    .object({ speed: z.number(), distance: z.number() })
    .optional()
    .describe('A halt of the base, the worst if any ran long and else the fastest: from what speed, and how far'),
  latency: z.number().optional().describe('The age of the oldest odometry that was acted on, in seconds'),
  slip: z.number().optional().describe("The share of the wheels' travel that localization does not confirm"),
  reached: z.string().optional().describe('The carton to which the camera saw the arm go'),
  touch: touchSchema.optional(),
  sideGap: z.number().optional().describe('The free gap on the inspected side, up to 0.5 m'),
  faultySensors: z.array(z.string()).optional().describe('Those that a self-check found missing, unsound or stale'),
});

export type Effect = z.infer<typeof effectSchema>;
export type Touch = z.infer<typeof touchSchema>;

/** A look around from a standstill. */
export interface Sighting {
  at: number;
  readings: Snapshot;
  /** Averaged over the camera's frames, in the base frame. */
  cartons: (Detection & { frames: number })[];
  /** In the base frame. */
  people: Point[];
  /** The first and the last usable scan. */
  scans: ScanReading[];
}

export type CameraImage = { at: number; frame: string; data: Uint8Array } & (
  | { encoding: string; width: number; height: number; step: number }
  | { format: string }
);
