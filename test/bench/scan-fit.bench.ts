// The scan fit on real laser logs, and its cost: npx tsx test/bench/scan-fit.bench.ts [LOG...]
import { basename } from 'node:path';
import seedrandom from 'seedrandom';
import { Localizer } from '../../safety/localization/localizer.ts';
import { Perception } from '../../safety/monitor/perception.ts';
import { cast, solidsOf } from '../safety/support/room.ts';
import { box, corners, siteOf } from '../safety/support/scene.ts';
import { sharedPath } from '../support/files.ts';
import { alarmsOn, caught, readLaserLog, splitLog } from './laser-logs.ts';

const DEGREE = Math.PI / 180;
const ERRORS = [
  ...[0.1, 0.15, 0.2, 0.3, 0.5, 1, 2].map((metres) => [`${metres} m`, metres, 0]),
  ...[2.5, 5, 10].map((degrees) => [`${degrees}°`, 0, degrees * DEGREE]),
];
const named = process.argv.slice(2);
const logs =
  named.length > 0 ? named : ['intel', 'freiburg-079'].map((name) => sharedPath('data', 'scans', `${name}.log.gz`));

for (const path of logs) {
  const { site, others: tested } = splitLog(readLaserLog(path));
  const random = seedrandom.alea(`curve ${basename(path)}`);
  console.log(`${basename(path)}: ${alarmsOn(site, tested)} false alarms in ${tested.length} scans`);
  for (const [name, shift, turn] of ERRORS) {
    const { found, trials } = caught(site, tested, shift, turn, random);
    console.log(`  ${name}: ${found} of ${trials} caught within 5 scans, ${((100 * found) / trials).toFixed(1)}%`);
  }
}

const obstacles = [
  box('s', -9, -7.1, 9, -7),
  box('n', -9, 7, 9, 7.1),
  box('w', -9.1, -7, -9, 7),
  box('e', 9, -7, 9.1, 7),
  box('a', -6, 1.5, 6, 2.5),
  box('b', -6, -2.5, 6, -1.5),
];
const site = siteOf({ obstacles, bounds: undefined });
const world = [...solidsOf(obstacles), ...[-5, -2, 1, 4].map((x) => corners(x, 1, x + 1.2, 1.45))];
const random = seedrandom.alea('cost');
const scans = Array.from({ length: 200 }, (_, step) => [0.02 * step - 2, 0, 0]).map((pose) => ({
  pose,
  scan: cast(world, pose, { random, beams: 1080 }),
}));

function report(what, each) {
  const times = [];
  for (let round = 0; round < 12; round += 1) {
    const take = each();
    for (const [step, { pose, scan }] of scans.entries()) {
      const base = { at: 0.04 * step, pose, speed: 0.5, turnRate: 0 };
      const start = performance.now();
      take(base, { ...scan, at: base.at });
      if (round >= 2) times.push(performance.now() - start);
    }
  }
  times.sort((a, b) => a - b);
  console.log(
    `${what}: median ${times[times.length / 2].toFixed(3)} ms, p99 ${times[0.99 * times.length].toFixed(3)} ms`,
  );
}

report('Every check of a scan of 1,080 beams, with a fit of each', () => {
  const perception = new Perception(site, site.robots[0]);
  perception.base.release();
  return (base, scan) => {
    perception.localizer.hurry();
    perception.take({ now: base.at, base, scan });
  };
});
report('A fit with a search, of a pose that is 0.5 m off', () => {
  const localizer = new Localizer(site, site.robots[0], 0.46);
  return (base, scan) => {
    localizer.notePose({ ...base, pose: [base.pose[0], 0.5, 0] }, false);
    localizer.hurry();
    localizer.noteScan(scan, [], true);
  };
});
