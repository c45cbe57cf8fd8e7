import type { Command } from 'commander';
import { didYouMean } from '../../adapters/text.ts';
import type { Decision } from '../../safety/decide.ts';
import type { Site } from '../../safety/schema/site.ts';
import type { Violation } from '../../safety/schema/verdict.ts';
import { identityFor, operatorOption, robotOption, siteOption } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';

interface CheckFlags {
  site?: string;
  robot?: string;
  operator?: string;
  json?: boolean;
}

type Answer = { id: unknown } & Pick<Decision, 'verdict' | 'violations' | 'suggestion'>;

function withNearestName({ cartons, bays }: Site, violation: Violation): Violation {
  const known = { 'state.unknownTarget': cartons, 'state.unknownBay': bays }[violation.rule] ?? [];
  const names = known.map(({ id }) => id);
  const hint = didYouMean(violation.subject, names);
  return hint ? { ...violation, message: `${violation.message}.${hint}` } : violation;
}

function sayAnswer({ id, verdict, violations, suggestion }: Answer, line: number): void {
  say(`${verdict.padEnd(8)} ${id ?? `line ${line}`}`);
  for (const { rule, message } of violations) say(`         ${rule}: ${message}`);
  if (suggestion) say(`         this would pass: ${JSON.stringify(suggestion)}`);
}

async function check(file: string, flags: CheckFlags): Promise<void> {
  const [{ loadSite }, { decide }, { robotOf }, { assumedAt, firstState }, { linesOf, parseProposalLine }] =
    await Promise.all([
      import('../../adapters/files/site.ts'),
      import('../../safety/decide.ts'),
      import('../state/robots.ts'),
      import('../state/assumed.ts'),
      import('./proposal-lines.ts'),
    ]);
  const { site, warnings } = loadSite(flags.site);
  for (const warning of warnings) note(`warning: ${warning}`);
  const robot = robotOf(site, flags.robot);
  const identity = identityFor(site, flags.operator);
  const first = firstState(site, robot);

  let number = 0;
  let isEmpty = true;
  for await (const text of linesOf(file)) {
    number += 1;
    if (text.trim() === '') continue;
    isEmpty = false;
    const line = parseProposalLine(text, number);
    let answer: Answer = { id: line.id, verdict: 'deny', violations: line.flaw ? [line.flaw] : [] };
    if (!line.flaw) {
      const state = line.from ? assumedAt(first, robot, line.from, first.readings.camera?.inView) : first;
      const { verdict, violations, suggestion } = decide(site, { state, identity, action: line.action, now: 0 });
      answer = { id: line.id, verdict, violations: violations.map((each) => withNearestName(site, each)), suggestion };
    }
    if (flags.json) sayJson(answer);
    else sayAnswer(answer, number);
    if (answer.verdict !== 'allow') process.exitCode = EXIT.no;
  }
  if (isEmpty) note('warning: there was no proposal to judge.');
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
