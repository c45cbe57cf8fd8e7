import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { linesOf, parseProposalLine } from '../../src/cli/proposal-lines.ts';
import { runCli, startCli } from '../support/cli.ts';
import { hasShared, scratchDir, sharedPath } from '../support/files.ts';

const line = (id, action, from) => JSON.stringify({ id, from, action });
const go = (point, speed) => ({ type: 'navigate', path: [point], speed });
const answersIn = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((text) => JSON.parse(text));
const summary = ({ id, verdict, violations }) => [id, verdict, ...violations.map(({ rule }) => rule)];

function saved(content) {
  const file = join(scratchDir(), 'proposals.jsonl');
  writeFileSync(file, content);
  return file;
}

describe('check', () => {
  it('answers each line of a file, and goes on after a malformed one', async () => {
    const lines = [
      line('slow', go([9, 7], 0.4)),
      line('fast', go([9, 7], 1)),
      '',
      '{"id": "cut", "action": {"type"',
      'bin\0ary',
      line('far', go([9, 7], 0.4), [1e9, 0, 0]),
      line(7, { type: 'fly' }),
      line('slip', { type: 'pick', target: 'C-1O4', maxForce: 50 }),
      line('store', { type: 'jog', speed: 0, turnRate: 0, duration: 1 }, [9.7, 14.6, 0]),
    ];
    const { code, stdout } = await runCli(['check', '--json', saved(lines.join('\r\n'))]);
    const answers = answersIn(stdout);
    expect(answers.map(summary)).toEqual([
      ['slow', 'allow'],
      ['fast', 'deny', 'speed.zone'],
      [null, 'deny', 'schema.line'],
      [null, 'deny', 'schema.line'],
      ['far', 'deny', 'schema.line'],
      [7, 'deny', 'schema.action'],
      ['slip', 'deny', 'state.unknownTarget'],
      ['store', 'escalate', 'zone.approval'],
    ]);
    expect(answers[1]).toMatchObject({
      violations: [{ subject: 'walkway', value: 1, limit: 0.4 }],
      suggestion: go([9, 7], 0.4),
    });
    expect(answers[2].violations[0].subject).toBe('line 4');
    expect(answers[6].violations[0].message).toMatch(/Did you mean "C-104"\?$/);
    expect(code).toBe(1);
  });

  it('answers a line of standard input before it gets the next, and exits 0 if all are allowed', async () => {
    const { child, output, done } = startCli(['check', '-']);
    child.stdin.write(`${line('first\u001b[2J', { type: 'stop' })}\n`);
    await once(child.stdout, 'data');
    expect(output.stdout).toBe('allow    first\\u001b[2J\n');
    child.stdin.end(line(undefined, go([5, 7], 1.2)));
    expect(await done).toMatchObject({ code: 0, stdout: expect.stringMatching(/allow {4}line 2\n$/) });
  });

  it('exits 2 for a file that is not there', async () => {
    const { code, stdout, stderr } = await runCli(['check', saved('').replace('.jsonl', '.json')]);
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/no such file or folder\. Did you mean "proposals\.jsonl"\?\n$/);
  });

  it.skipIf(!hasShared)("holds Nav2's depot map and masks", async () => {
    const pick = { type: 'pick', target: 'C-101', maxForce: 50 };
    const input = [
      line('open', go([8, 7.5], 1.2)),
      line('wall', go([5, 20], 0.5)),
      line('pick', pick, [18.3, 8.45, Math.PI / 2]),
      line('kept out', pick, [17.5, 9.2, 0]),
    ].join('\n');
    const { stdout } = await runCli(['check', '--json', '--site', sharedPath('sites', 'depot.yaml'), '-'], { input });
    expect(answersIn(stdout).map(summary)).toEqual([
      ['open', 'allow'],
      expect.arrayContaining(['wall', 'deny', 'collision.map']),
      ['pick', 'allow'],
      ['kept out', 'deny', 'zone.keepout'],
    ]);
  });
});

describe('proposal lines', () => {
  it.each([
    ['UTF-8', Buffer.from('{"é€": 1}\n{}')],
    ['UTF-8 with a mark', Buffer.from('\uFEFF{"é€": 1}\r\n\uFEFF{}')],
    ['UTF-16', Buffer.from('\uFEFF{"é€": 1}\r\n{}', 'utf16le')],
    ['big-endian UTF-16', Buffer.from('\uFEFF{"é€": 1}\n{}', 'utf16le').swap16()],
    ['Windows-1252', Buffer.from('{"é\x80": 1}\r{}', 'latin1')],
  ])('are read from %s', async (_, bytes) => {
    const lines = [];
    for await (const text of linesOf(saved(bytes))) lines.push(text);
    expect(lines).toEqual(['{"é€": 1}', '{}']);
  });

  it('in UTF-16 without a mark are flawed, with the remedy', async () => {
    const { value } = await linesOf(saved(Buffer.from('{}\n', 'utf16le'))).next();
    expect(parseProposalLine(value, 1).flaw.message).toMatch(/^line 1: it holds a zero byte.*Save it as UTF-8/);
  });

  it.each([
    ['null', null],
    ['[{"id": 1}]', null],
    ['{"id": "a", "form": [0, 0, 0], "action": {"type": "stop"}}', 'a'],
    ['{"id": "a", "from": [0, 0], "action": {"type": "stop"}}', 'a'],
    ['{"id": "a", "from": [0, 1e999, 0], "action": {"type": "stop"}}', 'a'],
    [`{"id": "${'a'.repeat(1 << 20)}"}`, null],
  ])('that are malformed are flawed: %#', (text, id) => {
    expect(parseProposalLine(text, 3)).toMatchObject({ id, flaw: { rule: 'schema.line', subject: 'line 3' } });
  });
});
