// A whole decision on a 20-point path, beside Rapier's bare shape casts along the same path.
import assert from 'node:assert/strict';
import { decide } from '../../../safety/decide.ts';
import { figure, median, ms, report, sized, skip, timed } from './row.ts';
import { scattered, walksOn } from './scenes.ts';

const TARGET = { overRapier: 2, overThousand: 1.5 };
const [PATHS, ROUNDS, WARM_UP] = [sized(200, 50), sized(30, 10), 10];

/** How many legs of a request's path hit something. It leaves out the turns, which a cast cannot follow. */
function caster(rapier, { site, blocks }) {
  const world = new rapier.World({ x: 0, y: 0 });
  for (const { pose, size } of blocks) {
    const block = rapier.ColliderDesc.cuboid(size[0] / 2, size[1] / 2);
    world.createCollider(block.setTranslation(pose[0], pose[1]).setRotation(pose[2]));
  }
  // A step builds the index.
  world.step();
  const body = new rapier.Cuboid(...site.robots[0].footprint[0]);
  return ({ state, action }) => {
    let [x, y] = state.readings.base.pose;
    let hits = 0;
    for (const to of action.path) {
      const leg = { x: to[0] - x, y: to[1] - y };
      if (world.castShape({ x, y }, Math.atan2(leg.y, leg.x), leg, body, site.policy.clearance, 1, true)) hits += 1;
      [x, y] = to;
    }
    return hits;
  };
}

/** The mean time for a request in each job's median round. The jobs take turns, so that all meet the same machine. */
function race(jobs) {
  const rounds = Array.from({ length: WARM_UP + ROUNDS }, () =>
    Object.values(jobs).map(([requests, work]) => timed(() => requests.forEach(work)) / requests.length),
  ).slice(WARM_UP);
  return Object.fromEntries(Object.keys(jobs).map((name, job) => [name, median(rounds.map((round) => round[job]))]));
}

const rapier = (await import('@dimforge/rapier2d-compat').catch(() => {}))?.default;
await rapier?.init();
const [small, large] = [scattered(1000), scattered(10_000)];
const [few, many] = [walksOn(small, PATHS), walksOn(large, PATHS)];
const cast = rapier && caster(rapier, large);
if (cast) {
  const hit = (requests) => requests.filter(cast).length / requests.length;
  assert(hit(many.allowed) < 0.05 && hit(many.denied) > 0.8, 'Rapier does not see the same obstacles');
}

const times = race({
  thousand: [few.allowed, (request) => decide(small.site, request)],
  allowed: [many.allowed, (request) => decide(large.site, request)],
  denied: [many.denied, (request) => decide(large.site, request)],
  ...(cast && { allowedCast: [many.allowed, cast], deniedCast: [many.denied, cast] }),
});

function compare(work, ours, name, peer, most) {
  if (peer === undefined) return skip(work, '@dimforge/rapier2d-compat is not installed');
  report({
    work,
    measured: `${ms(ours)}, ${figure(ours / peer)}×`,
    peer: `${name}: ${ms(peer)}`,
    target: `At most ${most}×`,
    isMet: ours <= most * peer,
    figures: { ms: ours, peerMs: peer },
  });
}

const RAPIER = "Rapier's `castShape`";
const { allowed, denied, thousand } = times;
compare('An allowed 20-point path among 10,000 obstacles', allowed, RAPIER, times.allowedCast, TARGET.overRapier);
compare('The same, against fewer obstacles', allowed, 'Among 1,000', thousand, TARGET.overThousand);
compare('A denied one, with its suggestion', denied, RAPIER, times.deniedCast, TARGET.overRapier);
