import { readdirSync } from 'node:fs';
import { loadSite } from '../../adapters/files/site.ts';
import { readText } from '../../adapters/files/text.ts';
import { InputError } from '../../adapters/input-error.ts';
import type { Outcome } from '../../adapters/ports/planner.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { Bridge } from '../loop/bridge.ts';
import { parseIntent } from '../loop/intent.ts';
import { interruptibly } from './interrupt.ts';
import { narrate } from './narrate.ts';
import { lastingLogFolder, openBridgeFor, type RobotFlags } from './open-bridge.ts';
import { identityFor } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';
import { type PlannerFlags, plannerFor } from './planner-options.ts';
import { parseProposalLine } from './proposal-lines.ts';

interface RunFlags extends RobotFlags, PlannerFlags {
  script?: string;
  site?: string;
  operator?: string;
  json?: boolean;
}

interface Result {
  /** Of a script's line. */
  id?: unknown;
  carton: string | null;
  bay: string | null;
  outcome: Outcome;
  reason: string;
}

interface ScriptLine {
  id: unknown;
  action: unknown;
}

/** A line that is no proposal at all stops the script before anything moves. A bad action is the authority's to deny. */
function readScript(file: string): ScriptLine[] {
  const lines = readText(file)
    .split('\n')
    .flatMap((text, index) => {
      if (text.trim() === '') return [];
      const line = parseProposalLine(text, index + 1);
      if (line.flaw) throw new InputError(`${file}: ${line.flaw.message}`);
      if (line.from)
        throw new InputError(
          `${file}: line ${index + 1}: "from" is for check only; a script starts where the robot is`,
        );
      return [{ id: line.id ?? index + 1, action: line.action }];
    });
  if (lines.length === 0) throw new InputError(`${file}: holds no proposals`);
  return lines;
}

async function runScript(
  bridge: Bridge,
  lines: readonly ScriptLine[],
  identity: Identity,
  signal: AbortSignal,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const { id, action } of lines) {
    const parsed = actionSchema.safeParse(action).data;
    const bay = parsed?.type === 'place' ? parsed.bay : null;
    const carton = parsed && 'target' in parsed ? parsed.target : ((bay && bridge.state().load?.id) ?? null);
    const skipped = { outcome: 'refused', reason: `not proposed: ${signal.reason}` } as const;
    const { outcome, reason } = signal.aborted
      ? skipped
      : await bridge.propose({ action }, identity, { planner: 'script' });
    results.push({ id, carton, bay, outcome, reason });
  }
  return results;
}

function report(bridge: Bridge, tasks: Result[], asJson: boolean): void {
  const truth = bridge.truth();
  if (asJson) {
    const twin = truth && {
      simSeconds: truth.seconds,
      truth: { cartons: truth.cartons, robot: truth.robot, violations: truth.violations },
    };
    sayJson({ tasks, log: bridge.logDir, ...twin });
    return;
  }
  say();
  for (const { id, carton, bay, outcome, reason } of tasks)
    say(`${outcome.toUpperCase()} ${id ?? `${carton} to ${bay}`}: ${reason}`);
  if (truth) {
    const { seconds, violations } = truth;
    say(
      `Twin: ${seconds.toFixed(1)} s simulated; the referee saw ${violations.length || 'no'} violation${violations.length === 1 ? '' : 's'}.`,
    );
    for (const { kind, subject, at } of violations) say(`  ${kind}: ${subject} at ${at.toFixed(2)} s`);
  }
  say(`Log: ${bridge.logDir}`);
}

function continuesALog({ log, connect }: RunFlags): boolean {
  const folder = log ?? (connect === undefined ? undefined : lastingLogFolder(connect));
  try {
    return folder !== undefined && readdirSync(folder).length > 0;
  } catch {
    // If it is not merely absent, opening the log says what is wrong with it.
    return false;
  }
}

export async function run(intent: string, flags: RunFlags): Promise<void> {
  if ((intent === '') === (flags.script === undefined)) {
    throw new InputError('Give either an intent, as in: pickbridge run "move C-104 to bay 4", or --script FILE.');
  }
  if (flags.script !== undefined && flags.planner !== undefined)
    throw new InputError('A script needs no --planner: its lines are the proposals.');
  const planner = await plannerFor(flags);
  const loaded = loadSite(flags.site);
  const identity = identityFor(loaded.site, flags.operator);
  const script = flags.script === undefined ? undefined : readScript(flags.script);
  // A log that is continued may know cartons that the site file does not.
  if (!script && !continuesALog(flags)) parseIntent(intent, loaded.site);
  for (const warning of loaded.warnings) note(`warning: ${warning}`);

  await interruptibly(async (interrupt) => {
    const bridge = await openBridgeFor(loaded, flags, (record) =>
      narrate(record).forEach((line) => void (flags.json ? note : say)(line)),
    );
    const stop = (): void => bridge.stop(interrupt.reason);
    interrupt.addEventListener('abort', stop);
    let tasks: Result[];
    try {
      const work = script
        ? runScript(bridge, script, identity, interrupt)
        : bridge.run(intent, identity, { planner }).then((result) => [result]);
      if (interrupt.aborted) stop();
      tasks = await work;
    } finally {
      await bridge.close().catch((error: Error) => {
        note(`error: the log could not be sealed: ${error.message}`);
        process.exitCode = EXIT.no;
      });
    }
    report(bridge, tasks, flags.json === true);
    if (tasks.some(({ outcome }) => outcome !== 'verified')) process.exitCode = EXIT.no;
  });
}
