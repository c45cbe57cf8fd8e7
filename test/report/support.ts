import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';

/** Markup, a formula, a terminal's escape, a direction override and a line break. */
export const HOSTILE = `=1+1;@x"'</script></title><img src=x onerror=alert(1)>\u001b[2J\u202e\n]]>&`;

export const ANA = { name: 'ana', role: 'operator' };
const BO = { name: 'bo', role: 'supervisor', authenticated: true };

export const box = (x0, y0, x1, y1) => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

/**
 * A short day on the twin: a delivery, two denials, an approved move, a refused task, a stop and a collection.
 * With a `text`, every id, name, intent and reason holds it.
 */
export async function writeDay(log, text = '') {
  const [carton, bay, who] = [`${text}C-1`, `${text}bay-1`, { ...ANA, name: `${text}ana` }];
  const site = parseSite({
    version: 1,
    name: `${text}yard`,
    bounds: [
      [0, 0],
      [8, 5],
    ],
    obstacles: [{ id: `${text}rack`, polygon: box(5.5, 3.2, 7.5, 3.8) }],
    zones: [{ id: `${text}charger`, kind: 'keepout', polygon: box(6, 0, 8, 1.5) }],
    bays: [{ id: bay, pose: [1.5, 4, 0] }],
    robots: [{ id: `${text}picker`, pose: [1.5, 2, 0] }],
    cartons: [
      { id: carton, pose: [4, 2, 0], mass: 3, twin: { mass: 3.9 } },
      { id: 'C-2', pose: [7.5, 0.5, 0] },
    ],
    policy: { approval: { actions: ['jog'] }, people: { presence: 'none' } },
  });
  const bridge = await openBridge({ site, log, approver: async () => BO });
  await bridge.run({ carton, bay }, who);
  const ben = { name: 'ben', role: 'operator' };
  await bridge.propose({ action: { type: 'navigate', path: [[7, 0.8]], speed: 5 }, why: `${text}a short cut` }, ben);
  await bridge.propose({ action: { type: `${text}dance` } }, ben, { planner: `${text}model` });
  await bridge.propose({ action: { type: 'jog', speed: -0.1, turnRate: 0, duration: 1 } }, ben);
  await bridge.run({ carton: 'C-2', bay }, ben);
  await bridge.emergencyStop(who, `${text}a drill`);
  await bridge.reset(who);
  await bridge.collect(carton, who);
  await bridge.close();
  return log;
}

const segmentOf = (dir) =>
  join(
    dir,
    readdirSync(dir).find((name) => name.endsWith('.jsonl')),
  );

export const linesOf = (dir) => readFileSync(segmentOf(dir), 'utf8').trimEnd().split('\n');
export const recordsIn = (dir) => linesOf(dir).map((line) => JSON.parse(line));

/** A copy of the log with its lines changed. */
export function altered(dir, copy, change) {
  cpSync(dir, copy, { recursive: true });
  writeFileSync(segmentOf(copy), `${change(linesOf(dir)).join('\n')}\n`);
  return copy;
}

const REFERENCES =
  /"(seq|task|context|proposal|decision|approval|permit|effect|observation|readback|evidence|belief)":(\d+)/g;

/** The lines many times over and numbered on, for reading only: their hashes no longer hold. */
export function* repeated(lines, times) {
  for (let round = 0; round < times; round += 1) {
    for (const line of lines)
      yield line.replace(REFERENCES, (_, key, seq) => `"${key}":${Number(seq) + round * lines.length}`);
  }
}
