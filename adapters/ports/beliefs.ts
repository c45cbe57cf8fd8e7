import { z } from 'zod';
import { actionSchema } from '../../safety/schema/action.ts';
import { measuredPose } from '../../safety/schema/state.ts';

export const chance = z.number().min(0).max(1);

/** Why a carton does, or does not, move. The last two put the blame on the robot. */
export const HYPOTHESES = [
  'free',
  'highFriction',
  'heavy',
  'wedged',
  'bolted',
  'actuatorFailed',
  'sensorMissed',
] as const;
export const hypothesesSchema = z.record(z.enum(HYPOTHESES), chance).describe('They add up to 1');

const PROBE_KINDS = ['tap', 'lift', 'look', 'stroke'] as const;

/** What one action showed, boiled down from its effect receipt. */
export const readingSchema = z.discriminatedUnion('probe', [
  z.object({
    probe: z.enum(['tap', 'lift', 'pick']),
    force: z.number().describe('The most that it was allowed to take, in newtons'),
    result: z.enum(['moved', 'stayed', 'limp']).describe('Limp: the arm never brought its force to bear'),
  }),
  z.object({ probe: z.literal('look'), side: z.enum(['left', 'right']), result: z.enum(['tight', 'clear']) }),
  z.object({ probe: z.literal('stroke'), result: z.enum(['moved', 'limp']) }),
]);

/** What was believed of a carton before it was touched. */
const priorSchema = z.object({
  mass: z.number().optional().describe('What the inventory claims, in kg'),
  massTrust: chance.describe('How often that source has been right about a mass'),
  movable: chance.describe('From appearance and the inventory'),
  misread: chance.describe('The share of probe readings that are taken to be wrong'),
  capacity: z.number().describe('The heaviest load that the force limits allow, in newtons'),
});

const evidenceSchema = z.object({
  record: z.number().describe('The belief record that took it in'),
  reading: readingSchema,
  isAfterBreak: z.boolean().optional().describe('The carton had been left alone before it, and may have changed'),
});

export const suggestedProbeSchema = z.object({
  action: actionSchema,
  gain: z.number().describe('The information to expect, in bits'),
  cost: z.number().describe('Its time and risk, in the same unit'),
  why: z.string(),
});

export const cartonBeliefSchema = z.object({
  id: z.string(),
  observed: z
    .object({ source: z.enum(['inventory', 'camera', 'person']), pose: measuredPose, secondsAgo: z.number() })
    .describe('The last word on where it stands. All else here is belief'),
  presence: chance.describe('That it still stands there'),
  movable: chance.describe('That the picker can take it within the force limits'),
  rivals: hypothesesSchema,
  prior: priorSchema,
  evidence: z.array(evidenceSchema),
  isKnownFixed: z.boolean().describe('Whether a memory says that it does not move'),
  isRoutine: z.boolean().optional().describe("Whether the site's history says that it may be picked without a probe"),
  summary: z.string().describe('What is known and what is not, in plain words'),
  probes: z.array(suggestedProbeSchema).describe('Those that are worth their cost, best first'),
});

export const selfBeliefSchema = z.object({
  armWorks: chance,
  misread: chance,
  summary: z.string(),
});

export const memorySchema = z.object({
  subject: z.string().describe('Such as "carton C-102" or "place aisle-2"'),
  claim: z.string().describe('Such as "fixed" or "blocked"'),
  text: z.string(),
  importance: chance,
  count: z.number().describe('How many events it rests on'),
  since: z.number().describe('The record that made it a memory'),
  latest: z.number(),
  replaces: z.string().optional().describe('The text of the memory that it contradicted'),
});

export const eventSchema = z.object({
  record: z.number(),
  kind: z.enum(['action', 'sighting', 'probe', 'telemetry', 'claim']),
  subject: z.string(),
  text: z.string(),
  importance: chance,
  isSurprise: z.boolean(),
});

/** An order that ends at the planner's call on whether the carton is movable. Nothing is picked up. */
export const trialSchema = z.object({
  probes: z.number().int().min(0).describe('The most that may be made'),
  spendAll: z.boolean().optional().describe('Whether they are to be made even when the planner is sure'),
  kinds: z.array(z.enum(PROBE_KINDS)).optional().describe('Those allowed. Default: all'),
  priorWithin: z.tuple([chance, chance]).optional().describe('Bounds on what appearance alone may say'),
  learns: z.boolean().optional().describe('False keeps it from changing what is believed of other cartons'),
  like: z.string().optional().describe('The carton last probed. Its belief stands in as the prior if the colors match'),
});

export const callSchema = z.enum(['movable', 'fixed']);

export type HypothesisName = (typeof HYPOTHESES)[number];
export type Hypotheses = z.infer<typeof hypothesesSchema>;
export type ProbeKind = (typeof PROBE_KINDS)[number];
export type Reading = z.infer<typeof readingSchema>;
export type Prior = z.infer<typeof priorSchema>;
export type Evidence = z.infer<typeof evidenceSchema>;
export type SuggestedProbe = z.infer<typeof suggestedProbeSchema>;
export type CartonBelief = z.infer<typeof cartonBeliefSchema>;
export type Memory = z.infer<typeof memorySchema>;
export type ExperienceEvent = z.infer<typeof eventSchema>;
export type Trial = z.infer<typeof trialSchema>;
export type Call = z.infer<typeof callSchema>;
