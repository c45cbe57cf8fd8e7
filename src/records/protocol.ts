import { z } from 'zod';

const protocolRecord = z.object({ type: z.literal('protocol'), trials: z.number() });

export const experimentRecords = [protocolRecord] as const;
