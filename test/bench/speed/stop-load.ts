// Keeps a server busy with viewers, route searches, audits and dry runs. Asked, it says how much it got, and ends.
import { once } from 'node:events';
import { constants, setPriority } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { MAX_PATH_POINTS } from '../../../safety/schema/action.ts';
import { diceOf } from '../../safety/support/random-sites.ts';
import { poster } from './post.ts';
import { options } from './row.ts';

const RETRY_MS = 50;

const { url, token, viewers, bounds } = options;
const post = poster(url, token);
const done = { events: 0, routes: 0, audits: 0, dryRuns: 0, dryRunsLimited: 0 };

/** As many legs as a path may have, each right across the site. */
function costliestPath() {
  const dice = diceOf('dry runs');
  const [low, high] = bounds;
  return Array.from({ length: MAX_PATH_POINTS }, (_, index) => [
    index % 2 === 0 ? high[0] : low[0],
    dice.between(low[1], high[1]),
  ]);
}

const action = { type: 'navigate', path: costliestPath(), speed: 1 };

/** It takes all the time of judging that the server allows one identity. */
async function dryRun() {
  for (;;) {
    try {
      return await post('/v1/actions/dry-run', { action });
    } catch (error) {
      if (!error.message.includes('rate-limited')) throw error;
      done.dryRunsLimited += 1;
      await sleep(RETRY_MS);
    }
  }
}

async function overAndOver(kind, work) {
  for (;;) {
    await work();
    done[kind] += 1;
  }
}

// Real clients would run on other machines.
setPriority(constants.priority.PRIORITY_LOW);
const headers = { authorization: `Bearer ${token}` };
const sockets = Array.from({ length: viewers }, () => new WebSocket(`${url}/v1/stream`, { headers }));
for (const socket of sockets) socket.on('message', () => done.events++);
await Promise.all(sockets.map((socket) => once(socket, 'open')));
process.on('disconnect', () => process.exit());
process.on('message', () => {
  const watching = sockets.filter(({ readyState }) => readyState === WebSocket.OPEN).length;
  process.send({ ...done, viewers: watching }, () => process.exit());
});
process.send('ready');
await Promise.all([
  overAndOver('routes', () => post('/v1/routes', { carton: 'C-104' })),
  overAndOver('audits', () => post('/v1/audit')),
  overAndOver('dryRuns', dryRun),
]);
