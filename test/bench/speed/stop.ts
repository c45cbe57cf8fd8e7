// From sending POST /v1/stop to `pickbridge serve` until the stop arrives on the robot's socket. This process is both
// the client and the robot, which is the twin behind the stand-in rosbridge, so one clock sees both ends.

import assert from 'node:assert/strict';
import { fork, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from 'yaml';
import { loadSite } from '../../../adapters/files/site.ts';
import { packagedFile } from '../../../adapters/package.ts';
import { SimRobot } from '../../../adapters/ros/sim/robot.ts';
import { serveRobot } from '../../../adapters/ros/sim/server.ts';
import { TwinLink } from '../../../adapters/twin/link.ts';
import { TokenFolder } from '../../../src/server/identity/tokens.ts';
import { diceOf } from '../../safety/support/random-sites.ts';
import { box } from '../../safety/support/scene.ts';
import { scratchDir } from '../../support/files.ts';
import { poster } from './post.ts';
import { count, median, ms, percentile, report, sized } from './row.ts';

const TARGET_MS = 5;
const [VIEWERS, STOPS] = [50, sized(200, 30)];
const PATIENCE_MS = 3000;
const OPERATORS = 8;
const MAX_RESETS = 10;
const MANY_CARTONS = 20_000;
const STORE = { from: 28, pitch: 0.6, row: 150 };

/** The demo, with a store to its east that brings it to this many cartons. Gives its file. */
function siteWith(cartons) {
  const site = parse(readFileSync(packagedFile('examples', 'demo.yaml'), 'utf8'));
  const stored = Array.from({ length: cartons - site.cartons.length }, (_, index) => ({
    id: `S-${index}`,
    pose: [STORE.from + STORE.pitch * (index % STORE.row), 1 + STORE.pitch * Math.floor(index / STORE.row), 0],
  }));
  const [, [east, north]] = site.bounds;
  // The demo's own bounds become walls, so that its scans and routes stay the same.
  site.obstacles.push(
    box('east-wall', east, 0, east + 0.2, north),
    box('north-wall', 0, north, east + 0.2, north + 0.2),
  );
  site.bounds[1] = [STORE.from + STORE.pitch * STORE.row, 2 + (STORE.pitch * cartons) / STORE.row];
  const file = join(scratchDir(), 'site.json');
  writeFileSync(file, JSON.stringify({ ...site, cartons: [...site.cartons, ...stored] }));
  return file;
}

/** `wire` emits `drive` and `stop` with the time at which each arrives. */
async function startRobot({ site, twin: setup }) {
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

/** A stall may have set a second latch, which can be lifted once the link is back. */
async function reset(post) {
  let body;
  for (let tries = 1; ; tries++) {
    try {
      return await post('/v1/reset', body);
    } catch (error) {
      if (tries === MAX_RESETS) throw error;
      await sleep(PATIENCE_MS / 3);
      body = { latches: (await post('/v1/state', undefined, 'GET')).latches.map(({ seq }) => seq) };
    }
  }
}

/**
 * A stop counts only if the robot was being driven when it was asked for. One that never arrives counts as the whole
 * wait, unless the link was dropped meanwhile, as it is when a busy machine stalls either end.
 */
async function timeStops(posters, wire) {
  const dice = diceOf('stops');
  const next = (op) => once(wire, op, { signal: AbortSignal.timeout(PATIENCE_MS) });
  const delays = [];
  for (let trial = 0; delays.length < STOPS; trial++) {
    assert(trial < 2 * STOPS, 'the robot could not be kept moving; the machine may be too busy');
    const post = posters[trial % posters.length];
    const action = { type: 'jog', speed: trial % 2 === 0 ? 0.2 : -0.2, turnRate: 0, duration: 3 };
    await Promise.all([post('/v1/actions', { action }), next('drive').catch(() => {})]);
    await sleep(dice.between(0, 100));
    const { isDriven, drops } = wire;
    const stopped = isDriven && next('stop').catch(() => {});
    const sent = performance.now();
    const [arrival] = await Promise.all([stopped, post('/v1/stop')]);
    if (arrival) delays.push(arrival[0] - sent);
    else if (isDriven && wire.drops === drops) delays.push(PATIENCE_MS);
    await reset(post);
  }
  return delays;
}

async function measure(work, file) {
  const { bounds } = loadSite(file).site;
  // The store lies out of sight, so the robot's own world can do without it.
  const robot = await startRobot(loadSite());
  const token = randomUUID();
  // One name would use up its allowance of proposals.
  const names = Array.from({ length: OPERATORS }, (_, index) => `operator-${index}`);
  const operators = await Promise.all(names.map((name) => new TokenFolder().issue({ name, role: 'operator' })));
  const flags = [
    '--port',
    '0',
    '--connect',
    robot.url,
    '--log',
    scratchDir(),
    '--json',
    ...(file ? ['--site', file] : []),
  ];
  const server = spawn(process.execPath, [packagedFile('dist', 'cli.js'), 'serve', ...flags], {
    env: { ...process.env, PICKBRIDGE_TOKEN: token },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const serverEnded = once(server, 'exit');
  server.stderr.on('data', (text) => /error/i.test(text) && process.stderr.write(text));
  let load;
  try {
    const { url } = JSON.parse(await firstFrom(server, server.stdout, 'data'));
    load = fork(new URL('stop-load.mjs', import.meta.url), [JSON.stringify({ url, token, viewers: VIEWERS, bounds })]);
    await firstFrom(load, load, 'message');
    const delays = await timeStops(
      operators.map((each) => poster(url, each.token)),
      robot.wire,
    );
    load.send('end');
    const done = await firstFrom(load, load, 'message');
    assert(
      done.viewers === VIEWERS && done.routes > 0 && done.dryRuns > 0,
      `the server was not kept busy: ${JSON.stringify(done)}`,
    );
    const [p99Ms, medianMs, worstMs] = [percentile(delays, 0.99), median(delays), Math.max(...delays)];
    report({
      work,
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
}

await measure(
  `A stop request to the stop on the wire, while planning, auditing, serving ${VIEWERS} viewers and judging the costliest dry runs`,
);
await measure(`The same with ${count(MANY_CARTONS)} cartons`, siteWith(MANY_CARTONS));
