// Keeps a server busy with viewers, route searches and audits. Asked, it says how much it got, and ends.
import { once } from 'node:events';
import { constants, setPriority } from 'node:os';
import WebSocket from 'ws';
import { poster } from './post.ts';
import { options } from './row.ts';

const { url, token, viewers } = options;
const post = poster(url, token);
const done = { events: 0, routes: 0, audits: 0 };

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
]);
