import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSite } from '../../adapters/files/site.ts';
import { TwinLink } from '../../adapters/twin/link.ts';
import { openBridge } from '../../src/app/open.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { Attribution } from '../../src/log/attribution.ts';
import { storedFileName } from '../../src/log/folder.ts';
import { sha256 } from '../../src/log/merkle.ts';
import * as log from '../log/support.ts';
import { linkOf } from '../support/executor.ts';
import { scratchDir } from '../support/files.ts';

export const ann = { name: 'ann', role: 'operator' };
export const sue = { name: 'sue', role: 'supervisor', authenticated: true };
export const viewer = { name: 'vic', role: 'viewer' };

/** The robot starts docked at C-1, with a bay a quarter turn and a step away. */
export const TINY = {
  version: 1,
  name: 'tiny',
  bounds: [
    [0, 0],
    [5, 5],
  ],
  robots: [{ id: 'picker', pose: [1.5, 1.5, 0] }],
  bays: [{ id: 'bay-1', pose: [1.5, 3.6, 0] }],
  cartons: [{ id: 'C-1', pose: [2.4, 1.5, 0], mass: 3 }],
  policy: { people: { presence: 'none' } },
};

export const tiny = (changes = {}) => parseSite({ ...TINY, ...changes, policy: { ...TINY.policy, ...changes.policy } });

export const ACTIONS = {
  pick: { type: 'pick', target: 'C-1', maxForce: 60 },
  toBay: { type: 'navigate', path: [[1.5, 2.75]], speed: 0.6 },
  place: { type: 'place', bay: 'bay-1' },
  back: { type: 'jog', speed: -0.2, turnRate: 0, duration: 1 },
  tooFast: { type: 'navigate', path: [[1.5, 2.5]], speed: 1.4 },
};

export const logOptions = { key: log.key, trustedKeys: [], disk: log.quickDisk };

/** Runs `work` on a bridge, closes it, and gives the log's folder. */
export async function session(work, options = {}) {
  const bridge = await openBridge({ site: tiny(), logOptions, ...options, log: options.log ?? scratchDir() });
  try {
    await work(bridge, (action, identity = ann) => bridge.propose({ action: ACTIONS[action] ?? action }, identity));
  } finally {
    await bridge.close();
  }
  return bridge.logDir;
}

/** A twin that the bridge takes for a connected robot, and that a test can meddle with behind its back. */
export function standIn({ site, twin } = tiny()) {
  return new TwinLink({ site, setup: twin, robotId: 'picker', role: 'operator', seed: 1 });
}

/** Calls back once, between two ticks, when the bridge's robot has run for so many more seconds. */
export function inSeconds(bridge, seconds, callback) {
  const link = linkOf(bridge);
  const tick = link.tick.bind(link);
  let due = link.read().now + seconds;
  link.tick = () => {
    if (link.read().now >= due) {
      due = Infinity;
      callback();
    }
    return tick();
  };
}

export const audit = (dir, options = {}) => auditLog(dir, { keys: [log.key.verifier.text], ...options });
export const recordsOf = (dir) => log.storedLines(dir).map((line) => JSON.parse(line));
export const codesOf = ({ findings }) => [...new Set(findings.map(({ code }) => code))];

export const set = (record, changes) => Object.assign(record, changes);
export const after = (records, record, type) =>
  records.slice(records.indexOf(record)).find((each) => each.type === type);

export const REFERENCES =
  'task context proposal decision approval under permit effect observation readback evidence belief'.split(' ');

/**
 * A validly signed copy of a log, as its key holder could make it. `edit` may change, add and remove records, and gets
 * `nth(type, index)` to find them. Numbers, references and steps are then mended, so that only the lie is left to find.
 */
export function forge(original, edit) {
  const dir = log.restore(log.snapshot(original));
  const records = recordsOf(dir);
  const nth = (type, index = 0) => records.filter((record) => record.type === type).at(index);
  const tools = {
    records,
    nth,
    remove: (...gone) => gone.forEach((record) => void records.splice(records.indexOf(record), 1)),
    insertAfter: (anchor, ...added) => records.splice(records.indexOf(anchor) + 1, 0, ...added),
    /** Replaces the side file of a run's site. */
    editSite(run, change) {
      const site = JSON.parse(log.snapshot(dir).get(run.site));
      change(site);
      const bytes = Buffer.from(JSON.stringify(site));
      run.site = storedFileName('site.json', sha256(bytes));
      run.files[run.site] = sha256(bytes);
      writeFileSync(join(dir, run.site), bytes);
    },
  };
  const culprit = edit(tools);
  const renumbered = new Map(records.map(({ seq }, place) => [seq, place]).reverse());
  const attribution = new Attribution();
  const lines = records.map((record, seq) => {
    const mended = { ...record, seq, time: record.time ?? records[0].time };
    for (const field of REFERENCES)
      if (renumbered.has(record[field]) && field in record) mended[field] = renumbered.get(record[field]);
    const { robot, step } = attribution.envelopeOf(mended);
    attribution.apply(mended);
    return JSON.stringify({ ...mended, robot: mended.robot ?? robot, step });
  });
  log.editLines(dir, (stored) => stored.splice(0, stored.length, ...lines));
  log.rewrite(dir, { signer: log.key });
  return { dir, seq: records.indexOf(culprit) };
}
