import { type Command, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import { IMAGE_MODES, type ImageMode, MODEL_DEFAULTS } from '../../adapters/model/defaults.ts';
import type { Planner } from '../../adapters/ports/planner.ts';
import { positiveNumber, wholeNumber } from './options.ts';
import { note } from './output.ts';

export interface PlannerFlags {
  planner?: 'built-in' | 'model';
  model?: string;
  baseUrl?: string;
  modelImages?: ImageMode;
  modelReasoning?: string;
  modelContext?: number;
  modelSteps?: number;
  modelSeconds?: number;
  modelTokens?: number;
  modelReplyTokens?: number;
  modelTimeout?: number;
  modelRetries?: number;
}

function modelOptions(): Option[] {
  const { steps, seconds, tokens, replyTokens, timeout, retries, images, context } = MODEL_DEFAULTS;
  const amount = (flag: string, what: string, usual: number, parse: (text: string) => number): Option =>
    new Option(`--model-${flag}`, `${what} (default: ${usual})`).argParser(parse);
  return [
    new Option('--model <name>', "the model's name at the endpoint"),
    new Option('--base-url <url>', 'an OpenAI-compatible endpoint; its key, if it needs one, is in OPENAI_API_KEY'),
    new Option('--model-images <mode>', `whether to send the camera's view (default: ${images})`).choices(IMAGE_MODES),
    new Option('--model-reasoning <effort>', 'sent as reasoning_effort, such as none or low'),
    amount('context <n>', 'tokens to which a conversation is cut, its oldest steps first', context, wholeNumber(1)),
    amount('steps <n>', 'replies that a task may take', steps, wholeNumber(1, 1000)),
    amount('seconds <s>', 'time that a task may wait for the model in all', seconds, positiveNumber),
    amount('tokens <n>', 'tokens that a task may use, sent and received', tokens, wholeNumber(1)),
    amount('reply-tokens <n>', 'tokens in one reply', replyTokens, wholeNumber(1)),
    amount('timeout <s>', 'time for one reply', timeout, positiveNumber),
    amount('retries <n>', 'further tries after 429, 5xx or a lost connection', retries, wholeNumber(0, 10)),
  ];
}

export function addPlannerOptions(command: Command): Command {
  const planner = new Option('--planner <kind>', 'who plans an intent (default: built-in)');
  for (const option of [planner.choices(['built-in', 'model']), ...modelOptions()])
    command.addOption(option.helpGroup('Planner:'));
  return command;
}

/** Checks the flags and makes the planner. It sends nothing, so call it before a log is opened. */
export async function plannerFor(flags: PlannerFlags): Promise<Planner> {
  if (flags.planner !== 'model') {
    const stray = modelOptions().find((option) => flags[option.attributeName() as keyof PlannerFlags] !== undefined);
    if (stray) throw new InputError(`${stray.long} goes with --planner model.`);
    return (await import('../planning/built-in/built-in.ts')).builtInPlanner;
  }
  // There is no default address, so that a site's layout never goes to a host that nobody named.
  const baseUrl = flags.baseUrl ?? process.env.OPENAI_BASE_URL;
  if (!flags.model || !baseUrl)
    throw new InputError('--planner model needs --model NAME and --base-url URL, such as http://127.0.0.1:8080/v1.');
  const { modelPlanner } = await import('../planning/model/planner.ts');
  return modelPlanner({
    model: flags.model,
    baseUrl,
    apiKey: process.env.OPENAI_API_KEY,
    images: flags.modelImages,
    reasoning: flags.modelReasoning,
    context: flags.modelContext,
    steps: flags.modelSteps,
    seconds: flags.modelSeconds,
    tokens: flags.modelTokens,
    replyTokens: flags.modelReplyTokens,
    timeout: flags.modelTimeout,
    retries: flags.modelRetries,
    warn: (message) => note(`warning: ${message}`),
  });
}
