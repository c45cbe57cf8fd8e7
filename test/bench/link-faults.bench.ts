// How soon does the robot brake when its link fails, and does it move when the link returns?
//   npx tsx test/bench/link-faults.bench.ts [FAULTS] [--no-guard]
// Three processes run in real time: `pickbridge sim`, a driver that holds the ROS link, and this one,
// which is the TCP proxy between them and watches the robot over a socket of its own.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import seedrandom from 'seedrandom';
import { WebSocket } from 'ws';
import { parseSite } from '../../adapters/files/site.ts';
import { connectRos } from '../../adapters/ros/connect.ts';
import { startCli } from '../support/cli.ts';

const SPEED = 0.4;
const SITE = {
  version: 1,
  bounds: [
    [0, 0],
    [40, 6],
  ],
  robots: [{ id: 'picker', pose: [20, 3, 0] }],
};
const FAULTS = ['cut', 'stall', 'kill'];

const isCruising = ({ speed, told }) => speed > SPEED - 0.005 && told === SPEED;

/** Worse than the real loop: it goes on driving through a loss, until it is told the next speed. */
async function drive(url, profile) {
  const link = await connectRos({ url, profile, robot: parseSite(SITE).site.robots[0] });
  let speed = 0;
  process.on('message', (next) => {
    link.takeTrouble();
    speed = next;
  });
  process.on('disconnect', () => process.exit());
  process.send('ready');
  for (;;) {
    link.drive(speed, 0);
    await link.tick();
  }
}

async function startProxy(port) {
  const sockets = new Set();
  let stalled = false;
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('data', (data) => to.write(data)).on('error', () => {});
      from.on('close', () => sockets.delete(from) && to.end());
      if (stalled) from.pause();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const each = (method) => {
    stalled = method === 'pause';
    for (const socket of sockets) socket[method]();
  };
  return { server, each, url: `ws://127.0.0.1:${server.address().port}` };
}

async function watch(url) {
  const client = new WebSocket(url);
  await once(client, 'open');
  const seen = { speed: 0, told: 0, listener: () => {} };
  client.on('message', (frame) => {
    const { topic, msg } = JSON.parse(frame);
    if (topic === '/odom') seen.speed = Math.abs(msg.twist.twist.linear.x);
    else seen.told = Math.abs(msg.linear.x);
    seen.listener();
  });
  for (const topic of ['/odom', '/cmd_vel']) client.send(JSON.stringify({ op: 'subscribe', topic }));
  const until = (condition) =>
    new Promise((resolve) => {
      seen.listener = () => condition(seen) && resolve(performance.now());
    });
  return { seen, until, close: () => client.terminate() };
}

async function measure(version, guard, count, site) {
  const sim = startCli(['sim', '--port', '0', '--ros', version, '--site', site, ...(guard ? [] : ['--no-guard'])]);
  process.on('exit', () => sim.child.kill());
  await once(sim.child.stdout, 'data');
  const [url] = /ws:\S+/.exec(sim.output.stdout);
  const proxy = await startProxy(Number(new URL(url).port));
  const robot = await watch(url);
  const startDriver = async () => {
    const child = fork(fileURLToPath(import.meta.url), ['drive', proxy.url, guard ? 'twin' : 'twin-no-guard']);
    await once(child, 'message');
    return child;
  };
  const random = seedrandom(version);
  const results = [];
  let driver = await startDriver();
  for (let index = 0; index < count; index++) {
    const fault = FAULTS[index % FAULTS.length];
    // A machine that keeps a process waiting for the length of a lease ends that lease.
    let falseStops = -1;
    do {
      falseStops++;
      driver.send(index % 2 ? -SPEED : SPEED);
      await Promise.race([robot.until(isCruising), sleep(5000, undefined, { ref: false })]);
      await sleep(200 + 100 * random());
    } while (!isCruising(robot.seen));
    const start = performance.now();
    if (fault === 'kill') driver.kill('SIGKILL');
    else proxy.each(fault === 'cut' ? 'destroy' : 'pause');
    const braking = (await robot.until(({ speed }) => speed < SPEED - 0.025)) - start;
    await robot.until(({ speed }) => speed < 0.01);
    // With the guard, stalls end both before and after the bridge gives the link up.
    await sleep((guard ? 0 : 500) + 700 * random());

    const after = { told: 0, speed: 0 };
    robot.seen.told = 0;
    robot.seen.listener = () => {
      for (const key of ['told', 'speed']) after[key] = Math.max(after[key], robot.seen[key]);
    };
    proxy.each('resume');
    if (fault === 'kill') driver = await startDriver();
    await sleep(1200);
    results.push({ fault, braking, falseStops, told: after.told > 0, moved: after.speed > 0.02 });
    console.error(`ROS ${version}, ${fault} ${index + 1}: ${braking.toFixed(0)} ms, ${falseStops} false stops`);
  }
  driver.kill();
  robot.close();
  proxy.each('destroy');
  proxy.server.close();
  sim.child.kill('SIGINT');
  await sim.done;
  return results;
}

async function main(args) {
  const guard = !args.includes('--no-guard');
  const count = Number(args.find((arg) => /^\d+$/.test(arg)) ?? 100);
  const folder = mkdtempSync(join(tmpdir(), 'pickbridge-bench-'));
  const site = join(folder, 'site.json');
  writeFileSync(site, JSON.stringify(SITE));
  const results = [];
  for (const version of ['1', '2']) results.push(...(await measure(version, guard, count / 2, site)));
  rmSync(folder, { recursive: true });

  const rows = [...FAULTS, 'all'].map((fault) => {
    const own = results.filter((result) => fault === 'all' || result.fault === fault);
    const times = own.map(({ braking }) => Math.round(braking)).sort((a, b) => a - b);
    return {
      fault,
      count: own.length,
      'median ms': times[times.length >> 1],
      'worst ms': times.at(-1),
      'over 300 ms': times.filter((time) => time > 300).length,
      'old command reached the base': own.filter(({ told }) => told).length,
      'false stops': own.reduce((sum, { falseStops }) => sum + falseStops, 0),
      'moved afterwards': own.filter(({ moved }) => moved).length,
    };
  });
  console.table(rows);
  console.log(`guard: ${guard}; load average: ${loadavg()[1].toFixed(1)}`);
}

const args = process.argv.slice(2);
await (args[0] === 'drive' ? drive(args[1], args[2]) : main(args));
