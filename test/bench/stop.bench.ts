import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import WebSocket from 'ws';

// Usage: tsx test/bench/stop.bench.ts
// The time from sending POST /v1/stop to link.halt(), while routes are searched without pause and viewers watch.

const [VIEWERS, TRIALS] = [50, 50];
/** One monotonic clock serves both processes. */
const now = () => Number(process.hrtime.bigint()) / 1e6;

async function client(url, token) {
  const headers = { authorization: `Bearer ${token}` };
  const post = async (path, body) => {
    const [response] = await once(request(url + path, { method: 'POST', headers }).end(body), 'response');
    if (response.statusCode >= 300) throw new Error(`${path}: ${response.statusCode}`);
    await once(response.resume(), 'end');
  };
  const sockets = Array.from({ length: VIEWERS }, () => new WebSocket(`${url}/v1/stream`, { headers }));
  await Promise.all(sockets.map((socket) => once(socket, 'open')));
  const sent = [];
  for (let trial = 0; trial < TRIALS; trial++) {
    await post('/v1/intents', '{"text": "move C-104 to bay 4"}');
    await sleep(400 + ((trial * 37) % 100));
    sent.push(now());
    await post('/v1/stop');
    await post('/v1/reset');
  }
  process.send(sent, () => process.exit());
}

async function server() {
  process.env.PICKBRIDGE_HOME = mkdtempSync(join(tmpdir(), 'pickbridge-bench-'));
  const { loadSite, openBridge } = await import('../../src/index.ts');
  const { Sessions } = await import('../../src/identity/sessions.ts');
  const { startServer } = await import('../../src/server/serve.ts');
  const { routeTo } = await import('../../src/tools/route.ts');
  let searching = 0;
  const searchForEver = async (context) => {
    searching += 1;
    while (!context.signal.aborted) await routeTo(context, { carton: context.task.carton });
    searching -= 1;
  };
  const bridge = await openBridge({ site: loadSite(), pace: 4 });
  const { link } = bridge.inside.robot.senses;
  const halts = [];
  const halt = link.halt.bind(link);
  link.halt = () => {
    halts.push({ at: now(), searching });
    halt();
  };
  const sessions = new Sessions();
  const served = await startServer({
    bridge,
    sessions,
    ports: [0],
    planner: { name: 'busy', begin: () => searchForEver },
  });
  const child = fork(fileURLToPath(import.meta.url), [served.url, sessions.admit({ name: 'bench', role: 'operator' })]);
  const [sent] = await once(child, 'message');
  await served.close();
  rmSync(process.env.PICKBRIDGE_HOME, { recursive: true });

  const trials = sent.map((from) => ({ from, ...halts.find(({ at }) => at >= from) }));
  const delays = trials.map(({ from, at }) => at - from).sort((a, b) => a - b);
  const ms = (share) => `${delays[Math.ceil(share * delays.length) - 1].toFixed(1)} ms`;
  console.log(
    `${TRIALS} stops, ${trials.filter((trial) => trial.searching > 0).length} during a route search, ${VIEWERS} viewers`,
  );
  console.log(`median ${ms(0.5)}, 90th percentile ${ms(0.9)}, worst ${ms(1)}; load average ${loadavg()[0].toFixed(1)}`);
}

await (process.send ? client(...process.argv.slice(2)) : server());
