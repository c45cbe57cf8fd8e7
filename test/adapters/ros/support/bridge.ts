import { setTimeout } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { openBridge } from '../../../../src/app/open.ts';
import { scratchDir } from '../../../support/files.ts';

export const OPERATOR = { name: 'olga', role: 'operator' };

/**
 * After an action, the bridge takes up its idle watch on a real timer, which virtual time would outrun.
 * So time is advanced only once it ticks again. A closed bridge never does, and its timer is the shorter one.
 */
function keepInStep(clock, link) {
  const [tick, advance] = [link.tick, clock.advance.bind(clock)];
  const waiting = [];
  link.tick = () => {
    for (const resume of waiting.splice(0)) resume();
    return tick();
  };
  clock.advance = async (seconds) => {
    await Promise.race([new Promise((resume) => waiting.push(resume)), setTimeout(1000)]);
    return advance(seconds);
  };
}

/** The real loop, log and authority on a rig's link. */
export async function openOn({ loaded, link, clock }) {
  if (clock) keepInStep(clock, link);
  const records = [];
  const bridge = await openBridge({
    site: loaded,
    link,
    log: scratchDir(),
    onRecord: (record) => records.push(record),
  });
  onTestFinished(() => bridge.close());
  // A few real milliseconds of the disk would be virtual seconds, in which a permit expires.
  const { log } = bridge.journal;
  const sync = log.sync.bind(log);
  if (clock) log.sync = () => clock.hold(sync());
  return { bridge, records, propose: (action) => bridge.propose({ action }, OPERATOR) };
}
