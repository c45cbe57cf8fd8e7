import { describe, expect, it, vi } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { runCli, startCli } from '../support/cli.ts';

describe('pickbridge world', () => {
  it('plays the text world from a pipe, past mistakes, until quit', async () => {
    const input = '\uFEFFhide ball\r\n\r\n# a note\r\nfly\x1b[2J\r\nhelp\r\nreveal\r\nreset\r\nquit\r\nwait\r\n';
    const { code, stdout, stderr } = await runCli(['world', '--json', '--objects', 'red ball, key'], { input });
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({
      environment: 'text',
      steps: [{ reward: 0.1 }, { info: { error: expect.stringContaining('no action') } }, { reward: 0.2 }],
      summary: { steps: 0 },
    });
    expect(stderr).toContain('look, hide key, reveal');
    expect(stderr).not.toContain('\x1b');
  });

  it('shows the agent at work, and its report', async () => {
    const { code, stdout } = await runCli(['world', '--steps', '20', '--seed', '3']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^20\. .*confidence/m);
    expect(stdout).toMatch(/^Object permanence +1\.00/m);
  });

  it('seals the log of the twin when it is interrupted while it waits for input', async () => {
    const { child, output, done } = startCli(['world', 'twin', '--json']);
    child.stdin.write('wait\n');
    await vi.waitFor(() => expect(output.stderr).toContain('verified'), { timeout: 60_000 });
    child.kill('SIGINT');
    const { steps, log } = JSON.parse((await done).stdout);
    expect(steps).toMatchObject([{ action: 'wait', info: { outcome: 'verified' } }]);
    expect((await auditLog(log)).ok).toBe(true);
  });

  it.each([
    [['--no-memory'], 'goes with --steps'],
    [['--goal', 'x'], 'world twin'],
    [['--objects', 'a,,b'], 'Object 2 needs a name'],
    [['twin', '--goal', 'move C-999 to bay 4'], 'no carton "C-999"'],
  ])('refuses %j', async (args, message) => {
    expect(await runCli(['world', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  });
});
