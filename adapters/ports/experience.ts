import { z } from 'zod';
import { chance, suggestedProbeSchema } from './beliefs.ts';

const count = z.number().int().min(0);

const metricSchema = z.object({
  metric: z.string().describe('Such as "latency" or "cpu"'),
  unit: z.string().describe('Empty for a metric whose unit is not known'),
  value: z.number().describe('The latest reading'),
  mean: z.number(),
  peak: z.number().describe('The reading farthest from 0'),
  count,
  scale: z.number(),
  importance: chance.describe('|value| / scale, at most 1'),
  isAnomalous: z.boolean(),
});

const anomalySchema = z.object({
  metric: z.string(),
  text: z.string(),
  count: count.describe('Anomalous readings so far'),
  since: z.number().describe('The record of the first of them'),
  check: z.enum(['link', 'sensors', 'arm']).describe('The self-check that bears on it'),
  finding: z.enum(['unchecked', 'passed', 'failed']).describe('What that check has shown since'),
});

const telemetrySchema = z.object({
  metrics: z.array(metricSchema).describe('Most important first'),
  anomalies: z.array(anomalySchema),
  uncertainty: chance.describe('The doubt about the robot itself that unchecked anomalies raise'),
});

const binSchema = z.object({
  from: chance,
  to: chance,
  count,
  confidence: chance.describe('The mean confidence of its predictions'),
  hitRate: chance.describe('The share of them that came true'),
});

const curveSchema = z.object({
  bins: z.array(binSchema).describe('Those that hold a prediction, lowest first. Plot hitRate against confidence'),
  error: chance.describe('Expected calibration error'),
});

const situationSchema = z.object({
  action: z.string().describe('Such as "navigate", "tap" or "pick"'),
  cartonClass: z.string().optional().describe('"light", "medium", "heavy" or "unweighed", by the inventory'),
  zone: z.string().optional(),
  count,
  confidence: chance.describe('The mean stated confidence'),
  hitRate: chance,
  accuracy: chance.describe('The mean of 1 − |error| / tolerance, over its checks'),
  correction: z.number().describe('The factor by which that confidence would now be corrected'),
  text: z.string(),
});

const calibrationSchema = z.object({
  predictions: count,
  stated: curveSchema.describe('Of the confidence that planners gave, or the default'),
  corrected: curveSchema,
  situations: z.array(situationSchema).describe('Most frequent first'),
  worst: z.array(situationSchema).describe('Those with a miss, worst first'),
});

const tallySchema = z.object({ kept: count, broken: count });

const sourceTrustSchema = z.object({
  kind: z.enum(['planner', 'operator', 'feed']),
  name: z.string(),
  trust: chance.describe('1 − the risk that it misreports'),
  misreportRisk: chance,
  reliability: chance.describe('How often what it undertook came about. An honest failure lowers only this'),
  intent: chance.describe('The share of its actions that served the stated intent'),
  claims: tallySchema.describe('What it said was so, against readings'),
  promises: tallySchema,
  isLow: z.boolean().describe('Whether its word is checked first, or its actions need approval'),
  summary: z.string(),
});

const promiseSchema = z.object({
  record: z.number(),
  by: z.string(),
  text: z.string(),
  secondsLeft: z.number(),
});

const brakingSchema = z.object({
  assumed: z.number().describe("The site's deceleration, in m/s²"),
  inUse: z.number().describe('What stopping distances are worked out with. Never above the assumed'),
  isReduced: z.boolean(),
  maxSpeed: z.number().describe('The top speed that follows, in m/s'),
  stops: count.describe('How many were measured'),
  latest: z.object({ speed: z.number(), distance: z.number(), assumed: z.number() }).optional(),
  summary: z.string(),
});

const busyPlaceSchema = z.object({
  at: z.tuple([z.number(), z.number()]),
  seconds: z.number().describe('Of waiting for people there. Each later drive multiplies it by 0.97'),
});

/** What the picker has learned of its own predictions, its telemetry and its sources. */
export const experienceSchema = z.object({
  telemetry: telemetrySchema,
  probes: z.array(suggestedProbeSchema).describe('The self-checks that anomalous telemetry calls for'),
  calibration: calibrationSchema,
  trust: z.array(sourceTrustSchema).describe('Least trusted first'),
  promises: z.array(promiseSchema).describe('Those not yet kept, broken or lapsed'),
  braking: brakingSchema,
  busy: z.array(busyPlaceSchema).describe('Where people have lately held the robot up'),
});

export type ExperienceView = z.infer<typeof experienceSchema>;
export type TelemetryView = z.infer<typeof telemetrySchema>;
export type CalibrationView = z.infer<typeof calibrationSchema>;
export type SituationView = z.infer<typeof situationSchema>;
export type SourceTrust = z.infer<typeof sourceTrustSchema>;
export type BrakingView = z.infer<typeof brakingSchema>;
export type BusyPlace = z.infer<typeof busyPlaceSchema>;
