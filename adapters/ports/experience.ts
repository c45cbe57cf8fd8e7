import { z } from 'zod';
import { suggestedProbeSchema } from './beliefs.ts';

/** What the picker has learned of its own predictions, its telemetry and its sources. */
export const experienceSchema = z.object({
  probes: z.array(suggestedProbeSchema).describe('The self-checks that anomalous telemetry calls for'),
});

export type ExperienceView = z.infer<typeof experienceSchema>;
