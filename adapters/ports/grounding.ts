import { z } from 'zod';
import { cartonBeliefSchema, eventSchema, memorySchema, selfBeliefSchema } from './beliefs.ts';
import { experienceSchema } from './experience.ts';

/** All that the picker has learned, as far as the one who asks may see it. */
export const groundingSchema = z.object({
  cartons: z.array(cartonBeliefSchema).describe("The task's carton, then those last touched or seen"),
  self: selfBeliefSchema,
  memories: z.array(memorySchema).describe('Highest rank first'),
  events: z.array(eventSchema).describe('The latest, newest first'),
  surprises: z.array(eventSchema).describe('The latest, newest first'),
  experience: experienceSchema,
});

export type GroundingView = z.infer<typeof groundingSchema>;
