import { z } from 'zod';
import { pointSchema, poseSchema, sizeSchema } from '../../../../safety/schema/basics.ts';
import { baySchema, rackSchema, zoneSchema } from '../../../../safety/schema/site.ts';
import { OPERATORS, type Route } from './route.ts';

export const DRAWN_SCHEMAS = { racks: rackSchema, bays: baySchema, zones: zoneSchema } as const;

const entries = <T extends z.ZodType>(value: T): z.ZodArray<z.ZodObject<{ was: typeof was; value: T }>> =>
  z.array(z.strictObject({ was, value }));
const was = z.int().min(0).optional().describe("Its index in the file's list, unless it is new");
const fileName = z
  .string()
  .max(200)
  .regex(/^[^/\\\p{Cc}]+$/u, 'is a file name without a folder');

const stockSchema = z.strictObject({ name: fileName, digest: z.string().max(64), cartons: z.int() });

const draftSchema = z.strictObject({
  base: z.string().max(64).describe('The digest of the site file that it was drawn on'),
  racks: entries(rackSchema),
  bays: entries(baySchema),
  zones: entries(zoneSchema),
  stock: stockSchema.optional().describe('An uploaded stock file, which becomes the `inventory`'),
});

const checkSchema = z.object({
  name: z.string().describe("The site file's name"),
  text: z.string().describe('The site file with the draft in it'),
  problems: z.array(z.string()).describe('Why it would not load'),
  findings: z.array(
    z.object({
      severity: z.enum(['error', 'warning']),
      code: z.string(),
      subject: z.string(),
      message: z.string(),
      remedy: z.string(),
      at: pointSchema.optional(),
    }),
  ),
  cartons: z.array(z.object({ pose: poseSchema, size: sizeSchema })),
});

export type SiteDraft = z.infer<typeof draftSchema>;
export type DraftStock = z.infer<typeof stockSchema>;
export type DraftCheck = z.infer<typeof checkSchema>;

/** Drawing a site. None of these changes the running one, or any file. */
export const EDITOR_ROUTES = {
  siteDraft: {
    method: 'GET',
    path: '/v1/site/draft',
    roles: OPERATORS,
    summary: 'The racks, bays and zones of the site file, as a draft to change',
    response: draftSchema,
  },
  checkSiteDraft: {
    method: 'POST',
    path: '/v1/site/draft',
    roles: OPERATORS,
    summary: 'Lint a draft, and get the text of its site file. Nothing is written',
    body: draftSchema,
    response: checkSchema,
  },
  uploadStock: {
    method: 'POST',
    path: '/v1/site/stock',
    roles: OPERATORS,
    summary: 'Read a stock file for a draft',
    query: z.strictObject({ name: fileName }),
    body: z.instanceof(Uint8Array, { error: 'is missing; send the stock file as it was saved.' }),
    isFile: true,
    response: stockSchema,
  },
} as const satisfies Record<string, Route>;
