import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { TINY_SITE, writeYaml } from '../adapters/ros/support/rig.ts';
import { patientProfile, startSim } from '../adapters/ros/support/served.ts';
import { recordsOf } from '../audit/support.ts';
import { runCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

/** The bay lies straight ahead, and the limits leave room for a test machine that is busy. */
const SITE = {
  ...TINY_SITE,
  bays: [{ id: 'bay-4', pose: [4.9, 3, 0] }],
  policy: { ...TINY_SITE.policy, maxReadingAge: 2, permitStartsWithin: 20 },
};

describe('pickbridge run --connect, against pickbridge sim', () => {
  it.concurrent.for(['1', '2'])('verifies a move on ROS %s', async (ros, { expect, onTestFinished }) => {
    const site = writeYaml('site.yaml', SITE);
    const sim = await startSim(['--ros', ros, '--site', site, '--lease-timeout', '2', '--json'], onTestFinished);
    const [url, log] = [sim.url.replace('//', '//me:hunter2@'), scratchDir()];
    const flags = ['--connect', url, '--profile', patientProfile(), '--site', site, '--log', log, '--json'];
    const run = await runCli(['run', 'move C-104 to bay 4', ...flags]);
    expect(JSON.parse(run.stdout).tasks, run.stderr).toMatchObject([{ carton: 'C-104', outcome: 'verified' }]);
    expect(run.code).toBe(0);
    const written = readdirSync(log, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
    expect([run.stdout, run.stderr, ...written].join()).not.toContain('hunter2');
    const probe = recordsOf(log).find(({ type, reading }) => type === 'belief' && reading.probe !== 'pick');
    expect(probe).toMatchObject({ carton: 'C-104', reading: { result: 'moved' } });
    expect(probe.after.movable).toBeGreaterThan(probe.before.movable);
    expect((await auditLog(log)).findings).toEqual([]);

    const { truth } = JSON.parse((await sim.stop()).stdout);
    expect(truth.violations).toEqual([]);
    expect(truth.cartons['C-104'].slice(0, 2)).toEqual([expect.closeTo(4.9, 0), expect.closeTo(3, 0)]);
  });

  it('exits 2 for an unknown profile, before it dials', async () => {
    const run = await runCli(['run', 'move C-104 to bay 4', '--connect', 'ws://127.0.0.1:1', '--profile', 'tiagoo']);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "tiago"?') });
  });
});
