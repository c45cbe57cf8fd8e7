import { createInterface } from 'node:readline';
import type { Environment, StepResult } from '../lab/environment/environment.ts';
import { linesOf } from './proposal-lines.ts';

interface Played extends StepResult {
  action: string;
  observation: string;
}

const HELP = 'Type an action. Also: help for the actions that are open now, reset, quit.';
const MAX_LISTED = 30;

async function* typedLines(environment: Environment, interrupt: AbortSignal): AsyncGenerator<string> {
  const completer = (typed: string): [string[], string] => [
    environment.availableActions().filter((action) => action.startsWith(typed)),
    typed,
  ];
  const terminal = createInterface({ input: process.stdin, output: process.stderr, completer, signal: interrupt });
  let isOpen = true;
  terminal.once('close', () => {
    isOpen = false;
  });
  try {
    terminal.prompt();
    for await (const line of terminal) {
      yield line;
      if (isOpen) terminal.prompt();
    }
  } finally {
    terminal.close();
  }
}

async function* pipedLines(interrupt: AbortSignal): AsyncGenerator<string> {
  interrupt.addEventListener('abort', () => process.stdin.destroy());
  try {
    yield* linesOf('-');
  } catch (error) {
    if (!interrupt.aborted) throw error;
  } finally {
    process.stdin.destroy();
  }
}

function listed(actions: readonly string[]): string {
  if (actions.length === 0) return 'The episode is over: reset or quit.';
  const more = actions.length > MAX_LISTED ? `, and ${actions.length - MAX_LISTED} more` : '';
  return `${actions.slice(0, MAX_LISTED).join(', ')}${more}`;
}

/** Takes a person's actions, typed or piped, until they quit or the input ends. */
export async function play(
  environment: Environment,
  tell: (text: string) => void,
  interrupt: AbortSignal,
): Promise<{ steps: Played[] }> {
  const isTyped = process.stdin.isTTY;
  const steps: Played[] = [];
  tell(environment.observe());
  if (isTyped) tell(HELP);
  for await (const line of isTyped ? typedLines(environment, interrupt) : pipedLines(interrupt)) {
    const action = line.trim();
    const word = action.toLowerCase();
    if (interrupt.aborted || word === 'quit' || word === 'exit') break;
    if (action === '' || action.startsWith('#')) continue;
    if (!isTyped) tell(`> ${action.slice(0, 500)}`);
    if (word === 'help' || word === '?') tell(listed(environment.availableActions()));
    else if (word === 'reset') tell(await environment.reset());
    else {
      const result = await environment.step(action);
      const { reward, done, info } = result;
      const observation = environment.observe();
      steps.push({ action, ...result, observation });
      tell(
        `${info.message}${info.predictionViolation ? ' That is a surprise.' : ''}${reward ? ` Reward ${reward}.` : ''}`,
      );
      if (info.error === undefined) tell(observation);
      if (done && info.error === undefined) tell('The episode is done.');
    }
  }
  return { steps };
}
