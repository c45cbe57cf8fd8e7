// The time of one decision on a 20-point path. Run: npx tsx test/bench/decision.bench.ts
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadSite } from '../../adapters/files/site.ts';
import { decide } from '../../safety/decide.ts';
import { judge } from '../../safety/judge.ts';
import { siteLayer } from '../../safety/space/space.ts';
import { oblong } from '../safety/support/brute-force.ts';
import { diceOf } from '../safety/support/random-sites.ts';
import { go, OPERATOR, siteOf, stateOf } from '../safety/support/scene.ts';
import { hasShared, sharedPath } from '../support/files.ts';

const POINTS = 20;
const PATHS = 100;
const ROUNDS = 8;

/** One obstacle to every 10 m², each up to a metre long. */
function scattered(count) {
  const dice = diceOf('obstacles');
  const half = Math.sqrt(10 * count) / 2;
  const obstacles = Array.from({ length: count }, (_, index) => ({
    id: `o${index}`,
    polygon: oblong(dice.pose(half), [dice.between(0.2, 1), dice.between(0.2, 1)]),
  }));
  return { site: siteOf({ obstacles, bounds: [-half, half].map((each) => [each, each]) }), spread: half };
}

function warehouse() {
  const folder = mkdtempSync(join(tmpdir(), 'pickbridge-bench-'));
  const file = (name) => sharedPath('data', 'nav2', `${name}.yaml`);
  const text = JSON.stringify({
    version: 1,
    map: file('warehouse'),
    keepoutMask: file('warehouse_keepout'),
    speedMask: { file: file('warehouse_speed'), base: 100, multiplier: -1, unit: 'percent' },
    robots: [{ id: 'r1', pose: [0, 0, 0] }],
  });
  writeFileSync(join(folder, 'site.json'), text);
  const { site } = loadSite(join(folder, 'site.json'));
  rmSync(folder, { recursive: true });
  return { site, spread: 25 };
}

/** Random walks with legs of 0.5 to 2 m: one that passes, and the same with a second half that does not. */
function requestsFor(site, spread) {
  const dice = diceOf('paths');
  const requests = { allowed: [], denied: [] };
  const step = ([x, y]) => {
    const [angle, span] = [dice.between(0, 2 * Math.PI), dice.between(0.5, 2)];
    return [x + span * Math.cos(angle), y + span * Math.sin(angle)];
  };
  while (requests.denied.length < PATHS) {
    const from = dice.pose(spread);
    const request = (path) => ({ state: stateOf(site, { from }), identity: OPERATOR, action: go(path, 0.2), now: 0 });
    const passes = (path) => judge(site, request(path)).verdict === 'allow';
    const good = [];
    for (let misses = 0; good.length < POINTS && misses < 5 + 3 * good.length; ) {
      const next = step(good.at(-1) ?? from);
      if (passes([...good, next])) good.push(next);
      else misses += 1;
    }
    const bad = good.slice(0, POINTS / 2);
    while (bad.length < POINTS) bad.push(step(bad.at(-1) ?? from));
    if (good.length < POINTS || passes(bad)) continue;
    requests.allowed.push(request(good));
    requests.denied.push(request(bad));
  }
  return requests;
}

function milliseconds(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function report(name, { site, spread }) {
  console.log(`${name}: index built in ${milliseconds(() => siteLayer(site, 'r1')).toFixed(0)} ms`);
  for (const [kind, requests] of Object.entries(requestsFor(site, spread))) {
    // The best of a few rounds for each path leaves out the time that other programs had the processor.
    const rounds = Array.from({ length: ROUNDS }, () => requests.map((each) => milliseconds(() => decide(site, each))));
    const times = requests.map((_, index) => Math.min(...rounds.map((round) => round[index]))).sort((a, b) => a - b);
    const at = (share) => times[Math.floor(share * (times.length - 1))].toFixed(2);
    console.log(`  ${kind}: median ${at(0.5)} ms, p99 ${at(0.99)} ms`);
  }
}

report('1,000 obstacles', scattered(1000));
report('10,000 obstacles', scattered(10_000));
if (hasShared) report("Nav2's warehouse with both masks", warehouse());
