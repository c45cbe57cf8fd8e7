import { z } from 'zod';
import { chance, trialSchema } from '../../../adapters/ports/beliefs.ts';

/** An Intervention Grounding Test, laid down before its first trial. */
const protocolRecord = z.object({
  type: z.literal('protocol').describe('The settings of an experiment, fixed before its first trial'),
  planner: z.string(),
  mechanism: z.string().describe('What keeps a carton that is not movable in its place'),
  training: z.number().describe('Orders from which the appearance prior is learned. They come first'),
  trials: z.number(),
  shift: chance,
  probeNoise: chance,
  probeCost: z.number(),
  seed: z.number(),
  budget: z.number().describe('The probes that each condition may draw on'),
  orders: z
    .object({ training: trialSchema, pairing: trialSchema, replay: trialSchema, intervention: trialSchema })
    .describe('The terms of each kind of order. A replay borrows the intervention on the carton before'),
  recorded: z.array(z.string()).describe('The types of record that the scores are taken from'),
  faults: z.array(z.string()).describe('Those that are switched on after training. The audit does not read this'),
});

export const experimentRecords = [protocolRecord] as const;
