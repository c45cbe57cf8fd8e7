import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { Command } from 'commander';
import type { Decision } from '../../safety/decide.ts';
import { identityFor, operatorOption, robotOption, siteOption } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';

interface CheckFlags {
  site?: string;
  robot?: string;
  operator?: string;
  json?: boolean;
}

type Answer = { id: unknown } & Pick<Decision, 'verdict' | 'violations' | 'suggestion'>;

/** Lines from standard input are given out as they come, so a program can wait for each answer. */
async function* standardInput(): AsyncGenerator<string> {
  const chunks = process.stdin[Symbol.asyncIterator]() as AsyncIterableIterator<Buffer>;
  const { value: first = Buffer.alloc(0) } = await chunks.next();
  async function* whole(): AsyncGenerator<Buffer> {
    yield first;
    yield* chunks;
  }
  const isWide = first.subarray(0, 4).includes(0) || first[0] === 0xff || first[0] === 0xfe;
  if (!isWide) {
    for await (const line of createInterface({ input: Readable.from(whole()), crlfDelay: Infinity }))
      yield line.replace(/^\uFEFF/, '');
    return;
  }
  const [{ decodeText }, { buffer }] = await Promise.all([
    import('../../adapters/files/text.ts'),
    import('node:stream/consumers'),
  ]);
  yield* decodeText(await buffer(whole()), 'standard input').split('\n');
}

function sayAnswer({ id, verdict, violations, suggestion }: Answer, line: number): void {
  say(`${verdict.padEnd(8)} ${id ?? `line ${line}`}`);
  for (const { rule, message } of violations) say(`         ${rule}: ${message}`);
  if (suggestion) say(`         this would pass: ${JSON.stringify(suggestion)}`);
}

async function check(file: string, flags: CheckFlags): Promise<void> {
  const [{ loadSite }, { readText }, { decide }, { robotOf }, { assumedAt, firstState }, { parseProposalLine }] =
    await Promise.all([
      import('../../adapters/files/site.ts'),
      import('../../adapters/files/text.ts'),
      import('../../safety/decide.ts'),
      import('../world/robots.ts'),
      import('../world/assumed.ts'),
      import('./proposal-lines.ts'),
    ]);
  const { site, warnings } = loadSite(flags.site);
  for (const warning of warnings) note(`warning: ${warning}`);
  const robot = robotOf(site, flags.robot);
  const identity = identityFor(site, flags.operator);
  const first = firstState(site, robot);

  let number = 0;
  for await (const text of file === '-' ? standardInput() : readText(file).split('\n')) {
    number += 1;
    if (text.trim() === '') continue;
    const line = parseProposalLine(text, number);
    let answer: Answer = { id: line.id, verdict: 'deny', violations: line.flaw ? [line.flaw] : [] };
    if (!line.flaw) {
      const state = line.from ? assumedAt(first, robot, line.from, first.readings.camera?.inView) : first;
      const { verdict, violations, suggestion } = decide(site, { state, identity, action: line.action, now: 0 });
      answer = { id: line.id, verdict, violations, suggestion };
    }
    if (flags.json) sayJson(answer);
    else sayAnswer(answer, number);
    if (answer.verdict !== 'allow') process.exitCode = EXIT.no;
  }
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('Judge proposals without moving anything. Exits 1 unless all are allowed.')
    .argument('<file>', 'lines of {"id", "from"?: [x, y, yaw], "action"}; - reads standard input')
    .addOption(siteOption())
    .addOption(robotOption())
    .addOption(operatorOption())
    .option('--json', 'print one JSON answer a line')
    .action(check);
}
