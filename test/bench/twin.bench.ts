// The twin's cost for each tick, in CPU time so that a busy machine changes it little.
// Usage: npx tsx test/bench/twin.bench.ts [SITE]
import { loadSite } from '../../adapters/files/site.ts';
import { TICK } from '../../adapters/ports/link.ts';
import { TwinLink } from '../../adapters/twin/link.ts';
import { ahead, drive, moveArm, optionsFor, run, stow } from '../sim/rig.ts';

const ROUNDS = 7;

function microseconds(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return user + system;
}

/** The median over rounds, after one to warm up. `prepare` is not timed. */
function measure(prepare, work) {
  const costs = Array.from({ length: ROUNDS + 1 }, () => {
    const subject = prepare();
    return microseconds(() => work(subject));
  });
  return costs.slice(1).sort((a, b) => a - b)[(ROUNDS - 1) / 2];
}

function ticks(name, options, seconds, act, prepare = () => {}) {
  const make = () => {
    const link = new TwinLink(options);
    prepare(link);
    return link;
  };
  const count = seconds / TICK;
  const cost =
    measure(make, (link) => {
      for (let tick = 0; tick < count; tick++) {
        act(link, tick * TICK);
        link.step();
      }
    }) / count;
  console.log(
    `${name.padEnd(44)} ${cost.toFixed(1).padStart(7)} µs a tick ${((TICK * 1e6) / cost).toFixed(0).padStart(7)}× real time`,
  );
}

/** Back and forth over 1.5 m, so that the robot stays on free floor. */
const shuttle = (link, seconds) => link.drive(seconds % 8 < 4 ? 0.4 : -0.4, 0);

const { site, twin: setup } = loadSite(process.argv[2]);
const onSite = (people) => ({
  site,
  setup: { ...setup, people },
  robotId: site.robots[0].id,
  role: 'operator',
  seed: 1,
});
const [x, y] = site.robots[0].pose;
const walkers = [2, 3, 4, 5].map((away) => ({
  id: `walker-${away}`,
  route: [
    [x - 3, y + away],
    [x + 9, y + away],
  ],
  speed: 1.2,
  pause: 1,
  startAt: away,
  once: false,
}));
const field = Array.from({ length: 500 }, (_, index) => ({
  id: `C-${index}`,
  pose: [(index % 25) - 12, 1.5 + 0.5 * Math.floor(index / 25), 0],
}));
const noisy = (cartons) => optionsFor({ cartons, twin: { noise: {} } });

console.log(`Site: ${site.name}`);
console.log(`First twin on the site: ${(microseconds(() => new TwinLink(onSite([]))) / 1000).toFixed(1)} ms`);
const further = measure(
  () => onSite([]),
  (options) => Array.from({ length: 200 }, () => new TwinLink(options)),
);
console.log(`Each further twin: ${(further / 200_000).toFixed(2)} ms`);
ticks('Standing on the site', onSite([]), 400, () => {});
ticks('Driving on the site', onSite([]), 200, shuttle);
ticks('Driving on the site among 4 people', onSite(walkers), 200, shuttle);
ticks('Driving with a load among 500 cartons', noisy([ahead(0.2), ...field]), 200, shuttle, stow);
ticks(
  'Pushing a carton',
  noisy([ahead(0.001)]),
  40,
  () => {},
  (link) => moveArm(link, { extension: 0.6, speed: 0.01 }, 1),
);
ticks(
  'Driving against a bolted carton',
  noisy([ahead(0.01, { twin: { bolted: true } })]),
  40,
  (link) => link.drive(0.5, 0),
  (link) => drive(link, 0.5, 0, 1),
);

const tapTrial = () => {
  const link = new TwinLink(noisy([ahead(0.01)]));
  moveArm(link, { extension: 0.1, speed: 0.01, maxPush: 3 }, 1.4);
  moveArm(link, { extension: 0.012, speed: 0.01 }, 0.4);
  moveArm(link, { extension: 0 }, 0.4);
  run(link, 0.2);
};
const trials = measure(
  () => 50,
  (count) => Array.from({ length: count }, tapTrial),
);
console.log(`A new twin, an approach, a tap and a retreat: ${(trials / 50_000).toFixed(1)} ms`);
