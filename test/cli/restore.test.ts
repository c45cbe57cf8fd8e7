import { expect, it } from 'vitest';
import { ann, tiny } from '../audit/support.ts';
import { scripted } from '../experience/support.ts';
import { bridgeOn } from '../support/bridge.ts';
import { runCli } from '../support/cli.ts';

it('restore gives a planner its trust back in a closed log, for a supervisor only', async () => {
  const site = tiny({ operators: [{ name: 'sue', role: 'supervisor' }] });
  const { bridge } = await bridgeOn(site);
  const planner = scripted('model:boaster', { end: 'done', reason: 'all done' });
  for (const _ of [1, 2]) await bridge.run('move C-1 to bay 1', ann, { planner });
  await bridge.close();

  const restore = (by) => runCli(['restore', 'planner', 'model:boaster', '--log', bridge.logDir, '--operator', by]);
  expect(await restore('ann')).toMatchObject({ code: 1, stderr: expect.stringContaining('the role supervisor') });
  expect(await restore('sue')).toMatchObject({ code: 0, stdout: expect.stringContaining('trusted like a new one') });
  const next = await bridgeOn(site, { log: bridge.logDir });
  expect(next.bridge.grounding().experience.trust[0]).toMatchObject({ name: 'model:boaster', trust: 0.8 });
});
