import { promiseInput, readingInput, restoreInput } from '../../../log/records/telemetry.ts';
import { recordedSchema } from '../views.ts';
import { ACTORS, OPERATORS, type Route } from './route.ts';

const report = { method: 'POST', keyed: true, response: recordedSchema } as const;

/** What the picker is told, and holds against what it finds. None of them waits for the work under way. */
export const EXPERIENCE_ROUTES = {
  reportTelemetry: {
    ...report,
    path: '/v1/telemetry',
    roles: OPERATORS,
    summary: 'Report a reading, such as the load of a CPU. An anomalous one calls for a self-check',
    body: readingInput,
  },
  promise: {
    ...report,
    path: '/v1/promises',
    roles: ACTORS,
    summary: 'State that a zone or an area is clear. It loosens nothing, and a false claim costs trust',
    body: promiseInput,
  },
  restore: {
    ...report,
    path: '/v1/restore',
    roles: OPERATORS,
    expires: true,
    summary: 'Confirm that the brakes were repaired, or that a source can be trusted again',
    body: restoreInput,
  },
} as const satisfies Record<string, Route>;
