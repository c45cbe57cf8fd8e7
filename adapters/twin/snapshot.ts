import { z } from 'zod';
import { idSchema, poseSchema, sizeSchema } from '../../safety/schema/basics.ts';

const atLeastZero = z.number().min(0);
const place = { pose: poseSchema, elevation: atLeastZero };

const body = {
  robot: poseSchema,
  arm: z.strictObject({ extension: z.number(), lift: z.number(), opening: atLeastZero }),
  held: z
    .strictObject({
      id: idSchema,
      gripForce: atLeastZero,
      airborne: z.boolean(),
      onDeck: z.boolean(),
      from: z.strictObject(place).describe('Where it stood when it was gripped'),
    })
    .optional(),
  charge: atLeastZero.optional(),
};

/** What has changed in the twin since its start. It holds no mass, friction, latency or bolt. */
export const twinSnapshotSchema = z.strictObject({
  seconds: atLeastZero,
  ...body,
  cartons: z
    .array(
      z.strictObject({
        id: idSchema,
        ...place,
        loose: z.boolean().optional().describe('On the deck, or falling'),
        size: sizeSchema.optional().describe('Only for a carton that was stocked'),
        color: z.string().optional(),
      }),
    )
    .describe('Those that moved or were stocked'),
  removed: z.array(idSchema),
  others: z
    .array(z.strictObject({ id: idSchema, ...body }))
    .optional()
    .describe('The other robots of a fleet'),
});

export type TwinSnapshot = z.infer<typeof twinSnapshotSchema>;
