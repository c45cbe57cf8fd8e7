// Drives a twin with hidden weak brakes at a pallet that is not on the map, before and after it has had one long stop.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';
import { executorOf } from '../support/executor.ts';

const SEEDS = 5;
const OPERATOR = { name: 'bench', role: 'operator' } as const;
const drive = (speed) => ({ type: 'navigate', path: [[19, 2]], speed });

async function approach(braking, seed, isWarned) {
  const x = 12 + seed / 7;
  const polygon = [
    [x, 1.5],
    [x + 0.5, 1.5],
    [x + 0.5, 2.5],
    [x, 2.5],
  ];
  const site = parseSite({
    version: 1,
    bounds: [
      [0, 0],
      [20, 4],
    ],
    robots: [{ id: 'picker', pose: [1, 2, 0] }],
    policy: { people: { presence: 'none' }, monitor: { maxHold: 3 } },
    twin: { braking, events: [{ type: 'drop', id: 'pallet', polygon }] },
  });
  const log = mkdtempSync(join(tmpdir(), 'pickbridge-braking-'));
  const bridge = await openBridge({ site, seed, log });
  if (isWarned) {
    executorOf(bridge).senses.onTick = ({ base }) => base.speed > 1.19 && base.pose[0] > 2.5 && bridge.stop();
    await bridge.propose({ action: drive(1.2) }, OPERATOR);
    executorOf(bridge).senses.onTick = undefined;
  }
  const { maxSpeed } = bridge.grounding().experience.braking;
  await bridge.propose({ action: drive(maxSpeed) }, OPERATOR);
  const gap = x - bridge.state().readings.base.pose[0] - 0.35;
  const hasHit = bridge.truth().violations.length > 0;
  await bridge.close();
  rmSync(log, { recursive: true });
  return { maxSpeed, gap, hasHit };
}

for (const braking of [1, 0.9, 0.8, 0.7, 0.5, 0.3]) {
  const row = { braking };
  for (const [name, isWarned] of Object.entries({ before: false, after: true })) {
    const runs = [];
    for (let seed = 1; seed <= SEEDS; seed += 1) runs.push(await approach(braking, seed, isWarned));
    const least = (key) => Number(Math.min(...runs.map((run) => run[key])).toFixed(3));
    row[name] = { hits: runs.filter(({ hasHit }) => hasHit).length, speed: least('maxSpeed'), gap: least('gap') };
  }
  console.log(JSON.stringify(row));
}
