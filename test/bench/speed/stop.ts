// From sending POST /v1/stop to `pickbridge serve` until the stop arrives on the robot's socket. This process is both
// the client and the robot, which is the twin behind the stand-in rosbridge, so one clock sees both ends.
import assert from 'node:assert/strict';
import { fork, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadSite } from '../../../adapters/files/site.ts';
import { packagedFile } from '../../../adapters/package.ts';
import { SimRobot } from '../../../adapters/ros/sim/robot.ts';
import { serveRobot } from '../../../adapters/ros/sim/server.ts';
import { TwinLink } from '../../../adapters/twin/link.ts';
import { diceOf } from '../../safety/support/random-sites.ts';
import { scratchDir } from '../../support/files.ts';
import { poster } from './post.ts';
import { median, ms, percentile, report, sized } from './row.ts';

const TARGET_MS = 10;
const [VIEWERS, STOPS] = [50, sized(200, 30)];
const PATIENCE_MS = 3000;

/** `wire` emits `drive` and `stop` with the time at which each arrives. */
async function startRobot() {
  const { site, twin: setup } = loadSite();
  const [spec] = site.robots;
  const body = new TwinLink({ site, setup: { ...setup, people: [] }, robotId: spec.id, role: 'operator', seed: 1 });
  const robot = new SimRobot({ body, robot: spec, version: 2, guard: true });
  const wire = Object.assign(new EventEmitter(), { isDriven: false, drops: 0 });
  const overhear = (frame) => {
    const at = performance.now();
    const { op, speed } = JSON.parse(JSON.parse(frame).msg?.data ?? '{}');
    if (op !== 'stop' && op !== 'drive') return;
    wire.isDriven = op === 'drive' && speed !== 0;
    if (op === 'stop' || wire.isDriven) wire.emit(op, at);
  };
  const accept = (socket) => {
    const client = robot.accept(socket);
    const frame = (data) => {
      overhear(data);
      client.frame(data);
    };
    const closed = (reason) => {
      Object.assign(wire, { isDriven: false, drops: wire.drops + 1 });
      client.closed(reason);
    };
    return { frame, closed };
  };
  const served = await serveRobot({ accept }, { host: '127.0.0.1', port: 0 });
  return { url: served.url, wire, close: () => Promise.all([robot.stop(), served.close()]) };
}

/** The first message of a process, or an error if it ends instead. */
async function firstFrom(child, source, event) {
  const ended = once(child, 'exit').then(([code]) => new Error(`${child.spawnargs[1]} exited with ${code}`));
  const first = await Promise.race([once(source, event), ended]);
  if (first instanceof Error) throw first;
  return first[0];
}

/**
 * A stop counts only if the robot was being driven when it was asked for. One that never arrives counts as the whole
 * wait, unless the link was dropped meanwhile, as it is when a busy machine stalls either end.
 */
async function timeStops(post, wire) {
  const dice = diceOf('stops');
  const next = (op) => once(wire, op, { signal: AbortSignal.timeout(PATIENCE_MS) });
  const delays = [];
  for (let trial = 0; delays.length < STOPS; trial++) {
    assert(trial < 2 * STOPS, 'the robot could not be kept moving; the machine may be too busy');
    const action = { type: 'jog', speed: trial % 2 === 0 ? 0.2 : -0.2, turnRate: 0, duration: 3 };
    await Promise.all([post('/v1/actions', { action }), next('drive').catch(() => {})]);
    await sleep(dice.between(0, 100));
    const { isDriven, drops } = wire;
    const stopped = isDriven && next('stop').catch(() => {});
    const sent = performance.now();
    const [arrival] = await Promise.all([stopped, post('/v1/stop')]);
    if (arrival) delays.push(arrival[0] - sent);
    else if (isDriven && wire.drops === drops) delays.push(PATIENCE_MS);
    await post('/v1/reset');
  }
  return delays;
}

const robot = await startRobot();
const token = randomUUID();
const flags = ['--port', '0', '--connect', robot.url, '--log', scratchDir(), '--json'];
const server = spawn(process.execPath, [packagedFile('dist', 'cli.js'), 'serve', ...flags], {
  env: { ...process.env, PICKBRIDGE_TOKEN: token },
  stdio: ['ignore', 'pipe', 'pipe'],
});
const serverEnded = once(server, 'exit');
server.stderr.on('data', (text) => /error/i.test(text) && process.stderr.write(text));
let load;
try {
  const { url } = JSON.parse(await firstFrom(server, server.stdout, 'data'));
  load = fork(new URL('stop-load.mjs', import.meta.url), [JSON.stringify({ url, token, viewers: VIEWERS })]);
  await firstFrom(load, load, 'message');
  const delays = await timeStops(poster(url, token), robot.wire);
  load.send('end');
  const done = await firstFrom(load, load, 'message');
  assert(done.viewers === VIEWERS && done.routes > 0, `the server was not kept busy: ${JSON.stringify(done)}`);
  const [p99Ms, medianMs, worstMs] = [percentile(delays, 0.99), median(delays), Math.max(...delays)];
  report({
    work: `A stop request to the stop on the wire, while planning, auditing and serving ${VIEWERS} viewers`,
    measured: `p99 ${ms(p99Ms)}, median ${ms(medianMs)}, worst ${ms(worstMs)} of ${STOPS}`,
    target: `p99 under ${TARGET_MS} ms`,
    isMet: p99Ms < TARGET_MS,
    figures: { p99Ms, medianMs, worstMs, stops: STOPS, droppedSockets: robot.wire.drops, ...done },
  });
} finally {
  load?.kill();
  server.kill();
  await serverEnded;
  await robot.close();
}
