import { z } from 'zod';
import { capsuleSchema } from '../../../safety/fleet/capsule.ts';
import { cartonSchema } from '../../../safety/schema/site.ts';
import { loadSchema, measuredPose } from '../../../safety/schema/state.ts';
import { violationSchema } from '../../../safety/schema/verdict.ts';
import { measuredPoint, meSchema, problemSchema, recordSchema, stateViewSchema, viewStampSchema } from './views.ts';
import { seqSchema } from './work.ts';

export const STREAM_PROTOCOL = 'pickbridge.v1';
export const TOKEN_PROTOCOL_PREFIX = 'bearer.';

/** A browser cannot give a WebSocket a header, so it passes these as `protocols`. Others may send `Authorization`. */
export function streamProtocols(token: string): string[] {
  const base64 = btoa(String.fromCharCode(...new TextEncoder().encode(token)));
  return [STREAM_PROTOCOL, TOKEN_PROTOCOL_PREFIX + base64.replace(/\+/g, '-').replace(/\//g, '_').replace(/=/g, '')];
}

/** Why the server closes a stream. After any other code, connect again with `after`. */
export const CLOSE = { shuttingDown: 1001, revoked: 4401 } as const;

export const FRAME_EVERY_MS = 100;
/** Send `drive` this often while a key is down. */
export const DRIVE_RENEW_MS = 100;
/** The robot brakes when no `drive` has come for this long. */
export const DRIVE_LAPSE_MS = 400;

const forces = z.object({ push: z.number(), grip: z.number(), lift: z.number() });

/** The robot at this moment. Frames keep coming while the twin is paused. A slow client misses some. */
export const frameSchema = z.object({
  view: viewStampSchema,
  time: z.number().describe("When it was made, in milliseconds since 1970 on the server's clock"),
  now: z.number().describe("Seconds on the robot's clock"),
  age: z.number().nullable().describe('Seconds since the pose was measured. Null if there is none'),
  stale: z.boolean().describe('Whether the pose is missing, or older than the policy allows'),
  paused: z.boolean(),
  pose: measuredPose.optional(),
  speed: z.number().optional(),
  turnRate: z.number().optional(),
  arm: z.object({ extension: z.number(), lift: z.number(), opening: z.number() }).optional(),
  load: loadSchema.extend({ pose: measuredPose.optional().describe('In the map frame') }).optional(),
  scan: z.array(measuredPoint).describe('Returns in the map frame, at most 360'),
  people: z.array(measuredPoint).describe('In the map frame'),
  forces: forces.optional().describe('In newtons'),
  caps: forces.describe("The running permit's, or else the policy's"),
  permit: seqSchema.optional().describe('The permit record that is being carried out'),
  objection: z
    .object({ verdict: z.enum(['slow', 'hold', 'stop']), scale: z.number(), cause: z.string(), detail: z.string() })
    .optional()
    .describe('What the monitor said on the last tick'),
  fleet: z
    .array(
      z.object({
        id: z.string(),
        pose: measuredPose.optional(),
        isLoaded: z.boolean(),
        space: z.array(capsuleSchema).describe('What it has been granted'),
        waitsFor: z.array(z.string()),
      }),
    )
    .optional()
    .describe('With `--fleet`: every robot'),
});

export const driveStatusSchema = z.object({
  type: z.literal('drive'),
  status: z.enum(['moving', 'stopped', 'refused']).describe('After `refused`, release or change the command'),
  reason: z.string(),
  violations: z.array(violationSchema),
});

const cartonChangesSchema = z
  .object({ put: z.array(cartonSchema), gone: z.array(z.string()) })
  .describe('With `cartons=changes`: since the last state of this stream');

/** From the server, one JSON object a message. */
export const eventSchema = z.discriminatedUnion('type', [
  z
    .object({ type: z.literal('hello'), me: meSchema, log: z.string(), head: seqSchema })
    .describe('Comes first. If `log` is not the one that you resumed, start afresh'),
  z.object({ type: z.literal('record'), record: recordSchema }).describe('In order, and none twice'),
  z.object({ type: z.literal('live'), seq: seqSchema }).describe('Once, when the earlier records have been sent'),
  z
    .object({ type: z.literal('state'), state: stateViewSchema, cartons: cartonChangesSchema.optional() })
    .describe('At first, and whenever it has changed. With `cartons`, those of the state are left empty'),
  z.object({ type: z.literal('pong'), sent: z.number(), time: z.number() }).describe("With the server's clock"),
  z.object({ type: z.literal('frame'), frame: frameSchema }),
  driveStatusSchema,
  problemSchema.extend({ type: z.literal('problem') }).describe('A message of yours could not be used'),
]);

/** To the server. */
export const commandSchema = z.discriminatedUnion('type', [
  z
    .strictObject({ type: z.literal('drive'), speed: z.number(), turnRate: z.number(), view: z.string().optional() })
    .describe('Jogs through the authority for as long as it is repeated, slower or less far if only that passes'),
  z.strictObject({ type: z.literal('release') }).describe('Ends the jog at once'),
  z.strictObject({ type: z.literal('ping'), sent: z.number() }).describe('For working out how old a frame is'),
  z.object({ type: z.literal('stop') }).describe('The emergency stop, of all robots'),
]);

export type Frame = z.infer<typeof frameSchema>;
export type DriveStatus = z.infer<typeof driveStatusSchema>;
export type StreamEvent = z.infer<typeof eventSchema>;
export type StreamCommand = z.infer<typeof commandSchema>;
export type CartonChanges = z.infer<typeof cartonChangesSchema>;
