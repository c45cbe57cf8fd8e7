import { describe, expect, it } from 'vitest';
import { OPEN_FLOOR, writeYaml } from '../adapters/ros/support/rig.ts';
import { patientProfile, serveTwin } from '../adapters/ros/support/served.ts';
import { runCli } from '../support/cli.ts';

describe('pickbridge doctor', () => {
  it('exits 0 with a report in JSON for a sound robot, and 1 with a remedy for a fault', async () => {
    const { url } = await serveTwin({ version: 1 });
    const site = writeYaml('site.yaml', { ...OPEN_FLOOR, policy: { maxReadingAge: 5 } });
    const doctor = (profile, ...args) =>
      runCli(['doctor', '--connect', url, '--site', site, '--profile', profile, ...args]);

    const sound = await doctor(patientProfile(), '--json');
    expect(JSON.parse(sound.stdout)).toMatchObject({ ok: true, url, rosVersion: 1 });
    expect(sound.code).toBe(0);

    const faulty = await doctor(patientProfile('twin', { scan: { topic: '/base_scan' } }));
    expect(faulty.stdout).toMatch(/fault +\/base_scan: the robot has no such topic.*\n +remedy: .*scan\.topic/);
    expect(faulty.code).toBe(1);
  });

  it('exits 2 for an address that is none', async () => {
    const { code, stderr } = await runCli(['doctor', '--connect', 'robot:9090']);
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/^error: .*ws:\/\/.*\n$/) });
  });
});
