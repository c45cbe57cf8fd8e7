import { onTestFinished } from 'vitest';
import { openBridge } from '../../../../src/app/open.ts';
import { scratchDir } from '../../../support/files.ts';

export const OPERATOR = { name: 'olga', role: 'operator' };

/** The real loop, log and authority on a rig's link. */
export async function openOn({ loaded, link }) {
  const records = [];
  const bridge = await openBridge({
    site: loaded,
    link,
    log: scratchDir(),
    onRecord: (record) => records.push(record),
  });
  onTestFinished(() => bridge.close());
  return { bridge, records, propose: (action) => bridge.propose({ action }, OPERATOR) };
}
