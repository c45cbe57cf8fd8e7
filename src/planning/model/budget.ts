import { MODEL_DEFAULTS } from '../../../adapters/model/defaults.ts';
import { type Endpoint, EndpointError, TooLongError } from '../../../adapters/model/endpoint.ts';
import type { Reply } from '../../../adapters/model/reply.ts';
import type { Question } from '../../../adapters/model/request.ts';
import { milliseconds } from '../../../adapters/model/timer.ts';
import { count } from '../../../adapters/text.ts';

export interface BudgetOptions {
  /** Replies in one task. */
  steps?: number;
  /** Seconds that one task may wait for the model. The robot's own time does not count. */
  seconds?: number;
  /** Sent and received in one task. */
  tokens?: number;
  /** The most tokens in one request. */
  context?: number;
}

/** JSON full of numbers takes more tokens than prose. */
const CHARACTERS_A_TOKEN = 3;

export const tokensIn = (value: unknown): number => Math.ceil(JSON.stringify(value).length / CHARACTERS_A_TOKEN);

/** What one task may still ask of its model. */
export class Budget {
  readonly context: number;
  readonly #limits: Required<Omit<BudgetOptions, 'context'>>;
  readonly #used = { steps: 0, seconds: 0, tokens: 0 };

  constructor({
    steps = MODEL_DEFAULTS.steps,
    seconds = MODEL_DEFAULTS.seconds,
    tokens = MODEL_DEFAULTS.tokens,
    context = MODEL_DEFAULTS.context,
  }: BudgetOptions) {
    this.context = context;
    this.#limits = { steps, seconds, tokens };
  }

  /** The model's reply, or else why there is none. Throws a TooLongError if a shorter question may get one. */
  async ask(endpoint: Endpoint, question: Question, signal: AbortSignal): Promise<Reply | string> {
    const [limits, used] = [this.#limits, this.#used];
    const spent = (amount: string): string => `the model's budget of ${amount} is spent`;
    const [outOfTime, outOfTokens] = [spent(`${limits.seconds} s`), spent(count(limits.tokens, 'token'))];
    const toSend = tokensIn([question.messages, question.tools]);
    // Written so that a limit which is not a number allows nothing.
    if (!(used.steps < limits.steps)) return spent(count(limits.steps, 'step'));
    if (!(used.seconds < limits.seconds)) return outOfTime;
    if (!(used.tokens + toSend <= limits.tokens)) return outOfTokens;

    const late = AbortSignal.timeout(milliseconds(limits.seconds - used.seconds));
    const began = performance.now();
    try {
      const reply = await endpoint.ask(question, AbortSignal.any([signal, late]));
      used.steps += 1;
      used.tokens += reply.tokens ?? toSend + tokensIn(reply.message);
      return used.tokens > limits.tokens ? outOfTokens : reply;
    } catch (error) {
      if (error instanceof EndpointError && !(error instanceof TooLongError)) return error.message;
      if (late.aborted) return outOfTime;
      throw error;
    } finally {
      used.seconds += (performance.now() - began) / 1000;
    }
  }
}
