import { rectangle } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import { ApiError } from '../../server/client.ts';
import type { Job } from '../../server/contract.ts';
import { isForChosen, me, tell } from '../store.ts';
import { call } from './connection.ts';

const OBSTACLE_SIDE = 0.5;
export const OBSTACLE_SECONDS = 60;
const CANCELLING = { intent: 'cancelIntent', action: 'cancelAction', shift: 'cancelShift' } as const;

export function messageOf(error: unknown): string {
  return error instanceof ApiError
    ? error.message
    : 'The server did not answer. Check the timeline before you try again.';
}

/** Runs a request whose result shows in the stream, and puts its failure on screen. */
export async function attempt(request: Promise<unknown>): Promise<void> {
  tell(undefined);
  await request.catch((error: unknown) => tell(messageOf(error)));
}

export function submitIntent(text: string): Promise<Job> {
  return call('submitIntent', { body: { text }, robot: isForChosen.peek() ? me.peek()?.robot : undefined });
}

export function moveCarton(carton: string, bay: string): Promise<Job> {
  return submitIntent(`move ${carton} to ${bay}`);
}

export function propose(action: unknown, why: string): Promise<Job> {
  return call('submitAction', { body: { action, why } });
}

export function cancel({ kind, id }: Job): Promise<Job> {
  return call(CANCELLING[kind], { params: { id } });
}

export function dropObstacle([x, y]: Point): Promise<unknown> {
  const id = `dropped-${Date.now().toString(36).slice(-5)}`;
  const polygon = rectangle([x, y, 0], [OBSTACLE_SIDE, OBSTACLE_SIDE]);
  return call('twinEvent', { body: { type: 'drop', id, polygon, seconds: OBSTACLE_SECONDS } });
}
