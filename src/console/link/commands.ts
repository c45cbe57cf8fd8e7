import { rectangle } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import { ApiError } from '../../server/client.ts';
import type { Job } from '../../server/contract.ts';
import { isForChosen, me, notice, stopFault } from '../store.ts';
import { call, send } from './connection.ts';
import { driver } from './driver.ts';

const STOP_ANSWER_MS = 1500;
const OBSTACLE_SIDE = 0.5;
export const OBSTACLE_SECONDS = 60;
const CANCELLING = { intent: 'cancelIntent', action: 'cancelAction', shift: 'cancelShift' } as const;

export function messageOf(error: unknown): string {
  return error instanceof ApiError
    ? error.message
    : 'The server did not answer. Check the timeline before you try again.';
}

/** Runs a request whose result shows in the stream, and puts its failure on screen. */
export function attempt(request: Promise<unknown>): void {
  notice.value = undefined;
  request.catch((error: unknown) => {
    notice.value = messageOf(error);
  });
}

/** Goes both ways at once, since either may be the one that is down. */
export function emergencyStop(): void {
  send({ type: 'stop' });
  driver.release();
  const unconfirmed = (): void => {
    stopFault.value = 'The server has not confirmed the stop. Use the stop button on the robot.';
  };
  const timer = setTimeout(unconfirmed, STOP_ANSWER_MS);
  call('stop')
    .then(({ durable }) => {
      stopFault.value = durable ? undefined : 'The stop is not on disk, so it would not outlast a restart.';
    }, unconfirmed)
    .finally(() => clearTimeout(timer));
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
