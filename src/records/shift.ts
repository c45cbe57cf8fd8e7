import { z } from 'zod';
import { identitySchema } from '../../safety/schema/basics.ts';

const shiftRecord = z.object({ type: z.literal('shift'), by: identitySchema });

export const shiftRecords = [shiftRecord] as const;
