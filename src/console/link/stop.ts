import { signal } from '@preact/signals';
import { ApiError } from '../../server/client.ts';
import { access } from '../store.ts';
import { call, send } from './connection.ts';
import { driver } from './driver.ts';

/** In milliseconds: until the page warns, until a request is given up, and between two. */
const WAIT = { answer: 1500, request: 5000, retry: 500 } as const;
const UNCONFIRMED =
  'The server has not confirmed the stop, which is being sent again. Use the stop button on the robot.';

/** What the header says of the last stop, where the rest of the page does not. */
export const stopNews = signal<string>();
let isUnconfirmed = false;

async function sendUntilConfirmed(): Promise<string | undefined> {
  for (;;) {
    try {
      const { durable } = await call('stop', { signal: AbortSignal.timeout(WAIT.request) });
      if (!durable) return 'The stop is not on disk, so it would not outlast a restart.';
      return access.peek().kind === 'granted' ? undefined : 'The server has confirmed the stop.';
    } catch (error) {
      if (error instanceof ApiError && error.status === 401)
        return 'The server does not take this token, so nothing was stopped. Use the stop button on the robot.';
      stopNews.value = UNCONFIRMED;
      await new Promise((resolve) => setTimeout(resolve, WAIT.retry));
    }
  }
}

/** Goes both ways at once, since either may be the one that is down. Unlike any other command, a late one is still right. */
export async function emergencyStop(): Promise<void> {
  send({ type: 'stop' });
  driver.release();
  if (isUnconfirmed) {
    // The request under way may be stuck on a dead connection.
    call('stop', { signal: AbortSignal.timeout(WAIT.request) }).catch(() => {});
    return;
  }
  isUnconfirmed = true;
  const timer = setTimeout(() => {
    stopNews.value = UNCONFIRMED;
  }, WAIT.answer);
  stopNews.value = await sendUntilConfirmed();
  clearTimeout(timer);
  isUnconfirmed = false;
}
