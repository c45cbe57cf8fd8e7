import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { bridgeOn, hall, OPERATOR } from '../support/bridge.ts';
import { runCli, startCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

const HALL = `version: 1
name: hall
bounds: [[0, 0], [9, 6]]
bays: [{ id: bay-1, pose: [1, 4.5, 0] }]
robots: [{ id: picker-1, pose: [2, 2, 0] }]
cartons: [{ id: C-1, pose: [2.9, 2, 0], mass: 5 }]
operators: [{ name: guest, role: viewer }]
`;

function written(name, text) {
  const path = join(scratchDir(), name);
  writeFileSync(path, text);
  return path;
}

const site = () => ['--site', written('hall.yaml', HALL)];
const script = (...actions) => [
  '--script',
  written('script.jsonl', actions.map((action, id) => JSON.stringify({ id, action })).join('\n')),
];
const recordsIn = (log) =>
  readdirSync(log)
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => readFileSync(join(log, name), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line));

describe('run', () => {
  it('moves the demo carton, tells each step, and leaves a log that passes the audit', async () => {
    const { code, stdout } = await runCli(['run', 'Move carton c-104 to Bay four']);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /pick C-104.*\n +verdict +allow\n +effect +completed.*\n(?: +belief.*\n)? +outcome +verified/,
    );
    expect(stdout).toMatch(/probe C-104.*\n.*\n.*\n +belief +C-104 .* movable goes from \d+% to /);
    expect(stdout).toMatch(/VERIFIED C-104 to bay-4.*\n.*no violations/);
    expect((await runCli(['audit', stdout.match(/^Log: (.*)$/m)[1]])).code).toBe(0);
  });

  it('runs a script past its denials, and prints one JSON document', async () => {
    const lines = script(
      { type: 'navigate', path: [[5, 2]], speed: 0.5 },
      { type: 'fly' },
      { type: 'pick', target: 'C-1', maxForce: 100 },
    );
    const { code, stdout, stderr } = await runCli(['run', ...lines, ...site(), '--json']);
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      tasks: [
        { id: 0, outcome: 'refused' },
        { id: 1, outcome: 'refused' },
        { id: 2, carton: 'C-1', outcome: 'verified' },
      ],
      simSeconds: expect.any(Number),
      truth: { cartons: { 'C-1': expect.any(Array) }, violations: [] },
    });
    expect(stderr).toMatch(/collision\.carton/);
  });

  it('refuses an operator whom the site lists as a viewer', async () => {
    const { code, stdout } = await runCli(['run', 'move C-1 to bay 1', ...site(), '--operator', 'Guest', '--json']);
    expect(code).toBe(1);
    expect(JSON.parse(stdout).tasks).toMatchObject([{ outcome: 'refused', reason: expect.stringMatching(/viewer/) }]);
  });

  it('stops the robot and seals the log on Ctrl-C', async () => {
    const log = join(scratchDir(), 'log');
    const lines = script({ type: 'jog', speed: 0, turnRate: 0.2, duration: 60 }, { type: 'retract' });
    const { child, output, done } = startCli(['run', ...lines, ...site(), '--log', log, '--pace', '1']);
    await vi.waitFor(() => expect(output.stdout).toMatch(/verdict +allow/), { timeout: 120_000 });
    child.kill('SIGINT');
    const { code, stdout } = await done;
    expect(code).toBe(1);
    expect(stdout).toMatch(/Ctrl-C/);
    const records = recordsIn(log);
    expect(records.at(-1).type).toBe('close');
    expect(records.filter(({ type }) => type === 'proposal')).toHaveLength(1);
    expect(records.findLast(({ type }) => type === 'observation').readings.base.turnRate).toBe(0);
    expect((await runCli(['audit', log])).code).toBe(0);
  });

  it.each([
    [['move C-2 to bay 1'], /no carton "C-2".*"C-1"/],
    [['make me a sandwich'], /Cannot understand/],
    [[], /intent/],
    [['move C-1 to bay 1', '--robot', 'picker-2'], /no robot "picker-2".*"picker-1"/],
    [['move C-1 to bay 1', '--fault', 'dead-actuater'], /"dead-actuator"/],
    [['move C-1 to bay 1', '--seed', 'x'], /--seed/],
  ])('exits 2 for %j, with a message and no log', async (args, message) => {
    const log = join(scratchDir(), 'log');
    const { code, stdout, stderr } = await runCli(['run', ...args, ...site(), '--log', log]);
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n +at /);
    expect(existsSync(log)).toBe(false);
  });
});

describe('reset and reconcile', () => {
  it('record in a closed log what an operator did, so that work can go on', async () => {
    const log = scratchDir();
    const { bridge, propose } = await bridgeOn(hall(), { log });
    await propose({ type: 'pick', target: 'C-1', maxForce: 100 });
    await bridge.emergencyStop(OPERATOR);
    await bridge.close();

    expect((await runCli(['reconcile', 'c1', '--at', '6,2', '--log', log])).stdout).toMatch(
      /C-1 stands at \(6, 2, 0\)/,
    );
    expect((await runCli(['reset', '--log', log, '--operator', 'night-shift'])).stdout).toMatch(/Reset by night-shift/);
    const next = await bridgeOn(hall(), { log });
    expect(next.bridge.state().load).toBeUndefined();
    expect((await next.bridge.run('move C-1 to bay 1', OPERATOR)).outcome).toBe('verified');
  });
});
