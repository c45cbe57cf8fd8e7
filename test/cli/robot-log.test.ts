import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { TwinLink } from '../../adapters/twin/link.ts';
import { noteAddress, robotLog } from '../../src/cli/logs/robot-log.ts';
import { TINY_SITE, writeYaml } from '../adapters/ros/support/rig.ts';
import { patientProfile, startSim } from '../adapters/ros/support/served.ts';
import { bridgeOn, hall } from '../support/bridge.ts';
import { runCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

const NAME = { site: 'hall', robot: 'picker-1', profile: 'tiago' };

beforeEach(() => void vi.stubEnv('PICKBRIDGE_HOME', scratchDir()));

/** A log under the name that the first release gave it. */
async function logKeptFor(port, robot = 'picker-1') {
  const digest = createHash('sha256').update(`localhost:${port}/`).digest('hex').slice(0, 8);
  const log = join(process.env.PICKBRIDGE_HOME, 'logs', `localhost_${port}-${digest}`);
  const loaded = hall({ robots: [{ id: robot, pose: [2, 2, 0] }] });
  const link = new TwinLink({ site: loaded.site, setup: loaded.twin, robotId: robot, role: 'operator', seed: 1 });
  const linkDetails = { url: `ws://localhost:${port}/`, profile: 'tiago' };
  await (await bridgeOn(loaded, { log, link, linkDetails })).bridge.close();
  return log;
}

describe("a real robot's log", () => {
  it('is found however its address is spelled', async () => {
    const dir = await logKeptFor(9090);
    for (const url of ['ws://localhost:9090', 'ws://127.0.0.1:9090', 'ws://me:secret@LOCALHOST:9090//'])
      expect([await robotLog(url), await robotLog(url, NAME)], url).toEqual([{ dir }, { dir }]);
  });

  it('follows the robot to a new address, even to one that another robot had', async () => {
    const [own, other] = [await logKeptFor(9090), await logKeptFor(9091, 'picker-2')];
    expect(await robotLog('ws://localhost:9091')).toEqual({ dir: other });
    expect(await robotLog('ws://localhost:9091', NAME)).toEqual({ dir: own, movedFrom: 'ws://localhost:9090/' });
    await noteAddress(own, { url: 'ws://localhost:9092/', profile: 'tiago' });
    expect(await robotLog('ws://127.0.0.1:9092')).toEqual({ dir: own });
  });

  it('is not given to another robot, another site or a stand-in', async () => {
    const own = await logKeptFor(9090);
    for (const other of [{ robot: 'picker-2' }, { site: 'yard' }, { profile: 'twin' }])
      expect((await robotLog('ws://localhost:9091', { ...NAME, ...other })).dir).not.toBe(own);
  });

  it('is the same for a run by host name and a run by address', async ({ onTestFinished }) => {
    const site = writeYaml('site.yaml', TINY_SITE);
    const { url } = await startSim(['--site', site, '--lease-timeout', '2'], onTestFinished);
    const logs = [];
    for (const address of [url.replace('127.0.0.1', 'localhost'), url]) {
      const flags = ['--site', site, '--connect', address, '--profile', patientProfile(), '--shadow'];
      const { stdout } = await runCli(['run', 'move C-104 to bay 4', ...flags]);
      logs.push(/^Log: (.*)$/m.exec(stdout)[1]);
    }
    expect(logs[1]).toBe(logs[0]);
  });
});
