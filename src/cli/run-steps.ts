import { readText } from '../../adapters/files/text.ts';
import { InputError } from '../../adapters/input-error.ts';
import { actionIn } from '../../adapters/ports/action-in.ts';
import type { Outcome } from '../../adapters/ports/planner.ts';
import type { Task } from '../../adapters/ports/task.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import { parseIntent } from '../planning/intent.ts';
import { Bridge } from '../runtime/bridge.ts';
import { describeTask } from '../state/describe.ts';
import { narrate } from './narrate.ts';
import { note, say } from './output.ts';
import { parseProposalLine } from './proposal-lines.ts';
import type { Job, Setting } from './run-job.ts';

interface Result extends Omit<Task, 'carton' | 'bay'> {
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
    const parsed = actionIn(action);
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

const titleOf = ({ carton, bay, ...task }: Result): string =>
  task.verb ? describeTask({ ...task, carton: carton ?? undefined, bay: bay ?? undefined }) : `${carton} to ${bay}`;

/** A job that tells each of its steps. */
function toldJob(
  asJson: boolean,
  isFleet: boolean,
  work: (...given: Parameters<Job['work']>) => Promise<Result[]>,
): Job {
  return {
    tell: (record) => narrate(record, isFleet).forEach((line) => void (asJson ? note : say)(line)),
    async work(bridge, interrupt) {
      const own = isFleet && bridge instanceof Bridge && { robot: bridge.robot.id };
      const tasks = (await work(bridge, interrupt)).map((task) => ({ ...task, ...own }));
      const lines = tasks.map((task) => `${task.outcome.toUpperCase()} ${task.id ?? titleOf(task)}: ${task.reason}`);
      return { fields: { tasks }, lines: ['', ...lines] };
    },
  };
}

export function scriptJob(file: string, asJson: boolean, { identity, isFleet }: Setting): Job {
  const lines = readScript(file);
  return toldJob(asJson, isFleet, (bridge, interrupt) => runScript(bridge as Bridge, lines, identity, interrupt));
}

export function intentJob(intent: string, asJson: boolean, setting: Setting): Job {
  const { loaded, identity, planner, isFleet, continuesALog } = setting;
  if (!continuesALog) parseIntent(intent, loaded.site);
  return toldJob(asJson, isFleet, async (bridge) => [
    { carton: null, bay: null, ...(await bridge.run(intent, identity, { planner })) },
  ]);
}
