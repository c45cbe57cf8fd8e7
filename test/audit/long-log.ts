import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { loadSite } from '../../adapters/files/site.ts';
import { SNAPSHOT_VERSION } from '../../src/runtime/carryover.ts';
import { openHistory } from '../../src/runtime/history.ts';
import { ann, logOptions, REFERENCES, recordsOf, session } from './support.ts';

const CARTONS = ['C-104', 'C-116', 'C-125'];

/** A real run in the demo warehouse that leaves it as it was: fetch and collect some cartons, go home, restock. */
function recordRound(site, dir) {
  const work = async (bridge, propose) => {
    for (const carton of CARTONS) {
      assert.equal((await bridge.run({ carton, bay: 'bay-3' }, ann)).outcome, 'verified');
      await bridge.collect(carton, ann);
    }
    const [x, y, heading] = site.site.robots[0].pose;
    assert.equal((await propose({ type: 'navigate', path: [[x, y]], speed: 2 })).outcome, 'refused');
    assert.equal((await propose({ type: 'navigate', path: [[x, y]], speed: 0.5, heading })).outcome, 'verified');
    for (const carton of site.site.cartons) if (CARTONS.includes(carton.id)) await bridge.stock(carton, ann);
  };
  return session(work, { site, log: dir });
}

/**
 * A log of at least so many records that passes a full audit. Simulating as many would take hours, so one real round
 * is written again and again, each time as a new run with its references, state versions and beliefs carried on.
 * It ends when a snapshot is nearly due, which is the worst moment for a restart.
 */
export async function writeLongLog(folder, least, site = loadSite()) {
  const round = recordsOf(await recordRound(site, join(folder, 'round')));
  const dir = join(folder, 'log');
  cpSync(join(folder, 'round'), dir, { recursive: true });
  rmSync(join(folder, 'round'), { recursive: true });

  const { log: writer, state } = await openHistory(dir, logOptions);
  const { world } = state;
  const roundBytes = JSON.stringify(round).length;
  const firstPermit = round.find(({ type }) => type === 'permit').seq;
  const home = round.findLast(({ type }) => type === 'twin').snapshot;
  let records = round.length;
  const isNearlyDue = () =>
    writer.bytesUntilSnapshot > 0.2 * roundBytes && writer.bytesUntilSnapshot < 1.5 * roundBytes;
  for (; records < least || !isNearlyDue(); records += round.length) {
    if (writer.bytesUntilSnapshot <= 0) await writer.snapshot(SNAPSHOT_VERSION, () => state.save());
    for (const { seq, time: _time, prev: _prev, step: _step, ...body } of round) {
      for (const field of REFERENCES) if (field in body) body[field] += records;
      if ('stateVersion' in body) body.stateVersion = world.version;
      if (body.type === 'permit') body.terms = { ...body.terms, stateVersion: world.version };
      if (body.type === 'twin' && seq < firstPermit) body.snapshot = home;
      if (body.type === 'belief') {
        const { beliefs } = world.grounding;
        Object.assign(body, { before: beliefs.stance(body.carton), after: beliefs.stance(body.carton, body.reading) });
      }
      state.apply(writer.append(body));
    }
    await writer.sync();
  }
  await writer.close();
  return { dir, records };
}
