import { z } from 'zod';

const telemetryRecord = z.object({ type: z.literal('telemetry'), metric: z.string(), value: z.number() });

export const experienceRecords = [telemetryRecord] as const;
