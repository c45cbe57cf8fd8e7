import { z } from 'zod';
import type { Role } from '../../../../safety/schema/basics.ts';
import { BOUNDS } from '../bounds.ts';

export const ANYONE = ['viewer', 'planner', 'operator', 'supervisor'] as const;
export const PEOPLE = ['viewer', 'operator', 'supervisor'] as const;
export const ACTORS = ['planner', 'operator', 'supervisor'] as const;
export const OPERATORS = ['operator', 'supervisor'] as const;

export interface Route {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  summary: string;
  /** `open` needs no token. */
  roles: readonly Role[] | 'open';
  /** Open also to a token that may not use this robot. */
  anyRobot?: true;
  /** Answers 404 on a connected robot. */
  twinOnly?: true;
  /** Takes an `Idempotency-Key` header. */
  keyed?: true;
  /** It can set the robot in motion or let it, so it takes a `Pickbridge-View` header, and expires with that view. */
  expires?: true;
  params?: z.ZodType;
  query?: z.ZodType;
  body?: z.ZodType;
  /** The body is a file's bytes, and no JSON. */
  isFile?: true;
  /** Default: 200. */
  status?: number;
  response: z.ZodType;
}

export const whole = z.coerce.number().int();
export const byId = z.object({ id: z.string().max(64) });
export const bySeq = z.object({ seq: whole.min(0) });
export const after = whole.min(-1).describe('The last seq that you have; -1 for all');
export const waiting = z.strictObject({
  wait: z.coerce.number().min(0).max(BOUNDS.waitSeconds).optional().describe('Seconds to wait for it to be done'),
});
