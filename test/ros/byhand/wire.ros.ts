import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCli } from '../../support/cli.ts';
import { Client, until } from './client.ts';
import { PROBES } from './probes.ts';
import { SITE, TestRobot, url } from './robot.ts';

let robot: TestRobot;
let sim: ReturnType<typeof startCli>;
let simUrl: string;

beforeAll(async () => {
  robot = await TestRobot.open();
  sim = startCli(['sim', '--port', '0', '--ros', String(robot.version), '--site', SITE]);
  [simUrl] = await until('sim', () => sim.output.stdout.match(/ws:\S+/));
});

afterAll(async () => {
  robot?.close();
  sim?.child.kill();
  await sim?.done;
});

async function probeAt(address, probe) {
  const client = await Client.open(address);
  try {
    return await probe(client, robot.version);
  } finally {
    client.close();
  }
}

test.each(Object.entries(PROBES))('sim and rosbridge_server agree on %s', async (_name, probe) => {
  await robot.reset();
  const [upstream, ours] = await Promise.all([probeAt(url, probe), probeAt(simUrl, probe)]);
  expect(ours).toEqual(upstream);
});
