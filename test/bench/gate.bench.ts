// npx tsx test/bench/gate.bench.ts: from sending a velocity until it arrives on the robot's socket, straight and through
// the gate of the built `serve`. This process is both the client and the robot, so one clock sees both ends.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import WebSocket from 'ws';
import { loadSite } from '../../adapters/files/site.ts';
import { SimRobot } from '../../adapters/ros/sim/robot.ts';
import { serveRobot } from '../../adapters/ros/sim/server.ts';
import { TwinLink } from '../../adapters/twin/link.ts';
import { median, percentile } from './speed/row.ts';

const [WARM_UP, COMMANDS, PERIOD_MS] = [100, 400, 47];
const home = mkdtempSync(join(tmpdir(), 'pickbridge-gate-'));
const file = join(home, 'site.yaml');
writeFileSync(file, '{ version: 1, bounds: [[0, 0], [24, 8]], robots: [{ id: r, pose: [3, 4, 0] }] }');

const { site, twin: setup } = loadSite(file);
const body = new TwinLink({ site, setup, robotId: 'r', role: 'operator', seed: 1 });
const robot = new SimRobot({ body, robot: site.robots[0], version: 2, guard: true });
const wire = new EventEmitter();
const accept = (socket) => {
  const client = robot.accept(socket);
  const frame = (data) => {
    const [at, { msg }] = [performance.now(), JSON.parse(data)];
    wire.emit(String(msg?.angular?.z ?? JSON.parse(msg?.data ?? '{}').turnRate), at);
    client.frame(data);
  };
  return { frame, closed: (reason) => client.closed(reason) };
};
const served = await serveRobot({ accept }, { host: '127.0.0.1', port: 0 });

/** Each command is known by its turn rate. One that the monitor scales, or that falls between two permits, is not found. */
async function time(name, url) {
  const socket = new WebSocket(url);
  await once(socket, 'open');
  const delays = [];
  for (let count = 0; count < WARM_UP + COMMANDS; count += 1) {
    const z = (-1) ** count * (0.01 + count / 1e5);
    const sent = performance.now();
    if (count >= WARM_UP) wire.once(String(z), (at) => delays.push(at - sent));
    socket.send(JSON.stringify({ op: 'publish', topic: '/cmd_vel', msg: { linear: { x: 0.2 }, angular: { z } } }));
    await sleep(PERIOD_MS);
  }
  socket.close();
  wire.removeAllListeners();
  const figures = `median ${median(delays).toFixed(2)} ms, p99 ${percentile(delays, 0.99).toFixed(2)} ms`;
  console.log(`${name}: ${figures}, ${delays.length} of ${COMMANDS} found`);
}

await time('straight', served.url);
await sleep(2000);
const flags = ['--site', file, '--connect', served.url, '--port', '0', '--gate', '0', '--json'];
const serve = spawn(process.execPath, ['dist/cli.js', 'serve', ...flags], {
  env: { ...process.env, PICKBRIDGE_HOME: home },
  stdio: ['ignore', 'pipe', 'ignore'],
});
try {
  await time('through the gate', JSON.parse((await once(serve.stdout, 'data'))[0]).gates[0]);
} finally {
  serve.kill();
  await once(serve, 'exit');
  await Promise.all([robot.stop(), served.close()]);
  rmSync(home, { recursive: true });
}
