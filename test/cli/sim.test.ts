import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import { WebSocket } from 'ws';
import { TINY_SITE, writeYaml } from '../adapters/ros/support/rig.ts';
import { startSim } from '../adapters/ros/support/served.ts';
import { runCli } from '../support/cli.ts';

describe('pickbridge sim', () => {
  it("serves on a free port, holds it, and prints the referee's violations on exit", async () => {
    const site = writeYaml('site.yaml', TINY_SITE);
    const { url, stop } = await startSim(['--ros', '1', '--site', site]);
    expect(url).toMatch(/^ws:\/\/127\.0\.0\.1:[1-9]\d+$/);

    const client = new WebSocket(url);
    await once(client, 'open');
    client.send(JSON.stringify({ op: 'subscribe', topic: '/odom' }));
    for (let x = 0; x < 3.36; ) {
      client.send(JSON.stringify({ op: 'publish', topic: '/cmd_vel', msg: { linear: { x: 0.5 } } }));
      x = JSON.parse((await once(client, 'message'))[0]).msg.pose.pose.position.x;
    }

    const second = await runCli(['sim', '--port', new URL(url).port, '--site', site]);
    expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining('the port is in use') });
    const { code, stdout } = await stop();
    expect(stdout).toMatch(/The referee saw \d+ violations? .*\n.*contact, C-104/);
    expect(code).toBe(1);
  });

  it.each([
    [['--ros', '3'], /--ros/],
    [['--port', '70000'], /--port.*0 to 65535/],
    [['--fault', 'dead-actuater'], /Did you mean "dead-actuator"/],
    [['--robot', 'picker-2'], /Did you mean "picker-1"/],
  ])('refuses %j', async (args, message) => {
    expect(await runCli(['sim', '--port', '0', ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});
