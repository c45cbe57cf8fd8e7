// Campaign episodes on a robot with the ills of real ones, and carton moves beside pallets by a robot with only a laser.
// npx tsx test/bench/real-robots.bench.ts KIND FIRST_SEED COUNT
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import seedrandom from 'seedrandom';
import { parseSite } from '../../adapters/files/site.ts';
import { pointToPolygon, rectangleAt } from '../../sim/geometry.ts';
import { openBridge } from '../../src/app/open.ts';
import { episodeOf } from '../../src/lab/campaign/episode.ts';
import { runGuarded } from '../../src/lab/campaign/guarded.ts';

const LATE = { at: 0, type: 'delay', readings: 0, commands: 0.2 };

const ROBOTS = {
  amcl(episode) {
    episode.robot.poseError = 0.1;
    episode.setup.poseError = 0.1;
  },
  deadband({ setup, ills }) {
    setup.deadband = { speed: 0.03, turnRate: 0.2 };
    if (!ills.includes('late commands')) setup.events = [...setup.events, LATE];
  },
  'no-velocity'({ setup }) {
    setup.twist = 'zero';
  },
  'coarse-velocity'({ setup }) {
    setup.twist = { speed: 0.05, turnRate: 0.1 };
  },
};

async function episodeWith(change, seed, log) {
  const episode = episodeOf(seed);
  change(episode);
  const { tasks, violations, falseClaims } = await runGuarded(episode, log);
  return { tasks: episode.ills.length === 0 ? tasks : [], violations, falseClaims };
}

/** One or two pallets beside the carton, and perhaps someone who stands still within 0.2 m of the first. */
async function besidePallets(hasPerson, seed, log) {
  const random = seedrandom.alea(`pallet${seed}`);
  const around = (middle, span) => middle + span * (random() - 0.5);
  const [side, yaw] = [random() < 0.5 ? 1 : -1, around(0, 0.6)];
  const [x, y] = [around(7, 1.2), 3 + side * around(1.2, 0.5)];
  const poses = [[x, y, yaw], ...(random() < 0.4 ? [[x + 1.85, y + side * around(0.1, 0.2), yaw]] : [])];
  const pallets = poses.map((pose) => rectangleAt(pose, [1.2, 0.8]));
  const hasRoom = (at) =>
    pallets.every((pallet) => pointToPolygon(at, pallet) > 0.25) && Math.hypot(at[0] - 7, at[1] - 3) > 0.52;
  let at;
  do at = [around(x, 2.6), around(y, 2.2)];
  while (!hasRoom(at) || pointToPolygon(at, pallets[0]) > 0.45);
  const site = parseSite({
    version: 1,
    name: 'pallets',
    bounds: [
      [0, 0],
      [11, 6],
    ],
    bays: [{ id: 'bay-1', pose: [1.2, 3, 0] }],
    robots: [{ id: 'r', pose: [3, 3, 0] }],
    cartons: [{ id: 'C-1', pose: [7, 3, 0], mass: 3 }],
    twin: {
      peopleFeed: false,
      people: hasPerson ? [{ id: 'p', route: [at] }] : [],
      events: pallets.map((polygon, index) => ({ type: 'drop', id: `pallet-${index}`, polygon })),
    },
  });
  const bridge = await openBridge({ site, log, seed });
  const task = await bridge.run('move C-1 to bay 1', { name: 'operator-1', role: 'operator' });
  const { violations, cartons } = bridge.truth();
  await bridge.close();
  const isInBay = Math.hypot(cartons['C-1'][0] - 1.2, cartons['C-1'][1] - 3) < 0.6;
  return { tasks: [task], violations, falseClaims: task.outcome === 'verified' && !isInBay ? ['the task'] : [] };
}

const KINDS = {
  ...Object.fromEntries(Object.entries(ROBOTS).map(([name, change]) => [name, episodeWith.bind(null, change)])),
  pallets: besidePallets.bind(null, false),
  'pallets-and-person': besidePallets.bind(null, true),
};

const [kind, first = 1, count = 20] = process.argv.slice(2);
if (!Object.hasOwn(KINDS, kind)) throw new Error(`KIND is one of ${Object.keys(KINDS).join(', ')}`);
const total = { tasks: 0, verified: 0, violations: 0, falselyVerified: 0 };
for (let seed = Number(first); seed < Number(first) + Number(count); seed += 1) {
  const log = mkdtempSync(join(tmpdir(), 'pickbridge-'));
  const { tasks, violations, falseClaims } = await KINDS[kind](seed, log).finally(() =>
    rmSync(log, { recursive: true }),
  );
  const missed = tasks.filter(({ outcome }) => outcome !== 'verified').map(({ reason }) => reason);
  for (const flaw of [...missed, ...violations, ...falseClaims]) console.log(seed, flaw);
  total.tasks += tasks.length;
  total.verified += tasks.length - missed.length;
  total.violations += violations.length;
  total.falselyVerified += falseClaims.length;
}
console.log(kind, total);
