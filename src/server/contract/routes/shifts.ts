import {
  listCheckSchema,
  listFileSchema,
  listQuerySchema,
  pageQuerySchema,
  resumeRequestSchema,
  shiftListSchema,
  shiftSchema,
} from '../shifts.ts';
import { ANYONE, byId, bySeq, OPERATORS, type Route, waiting } from './route.ts';

const upload = {
  method: 'POST',
  roles: OPERATORS,
  query: listQuerySchema,
  body: listFileSchema,
  isFile: true,
} as const;

/** Pick lists, and the shifts that work them. */
export const SHIFT_ROUTES = {
  checkList: {
    ...upload,
    path: '/v1/shifts/check',
    summary: 'Check a pick list, and give its problems by line. Nothing moves, and nothing is logged',
    response: listCheckSchema,
  },
  startShift: {
    ...upload,
    path: '/v1/shifts',
    keyed: true,
    expires: true,
    summary: 'Check a pick list, and queue it as a shift. A list that the log has already is resumed',
    status: 202,
    response: shiftSchema,
  },
  resumeShift: {
    method: 'POST',
    path: '/v1/shifts/:seq/resume',
    roles: OPERATORS,
    keyed: true,
    expires: true,
    summary: 'Queue a shift of the log again, by the seq of its record. It needs no file',
    params: bySeq,
    body: resumeRequestSchema,
    status: 202,
    response: shiftSchema,
  },
  listShifts: {
    method: 'GET',
    path: '/v1/shifts',
    roles: ANYONE,
    summary: 'Recent shifts, and those that the log has unfinished',
    response: shiftListSchema,
  },
  getShift: {
    method: 'GET',
    path: '/v1/shifts/:id',
    roles: ANYONE,
    summary: 'Follow a shift: its progress, and a result for each pick',
    params: byId,
    query: waiting.extend(pageQuerySchema.shape),
    response: shiftSchema,
  },
  cancelShift: {
    method: 'DELETE',
    path: '/v1/shifts/:id',
    roles: OPERATORS,
    summary: 'Halt a shift, braking if a pick is under way',
    params: byId,
    response: shiftSchema,
  },
} as const satisfies Record<string, Route>;
