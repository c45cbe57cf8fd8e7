import { z } from 'zod';
import { InputError } from '../../../adapters/input-error.ts';
import { type Endpoint, TooLongError } from '../../../adapters/model/endpoint.ts';
import type { Message, Reply } from '../../../adapters/model/reply.ts';
import type { Conclusion, Picture, PlannerContext } from '../../../adapters/ports/planner.ts';
import { dataText } from '../tools/data-text.ts';
import { GUIDANCE, ROBOT_TOOLS, type RobotRequest } from '../tools/robot-tools.ts';
import { readCall, specOf, type Tool, tool } from '../tools/tool.ts';
import { type Budget, tokensIn } from './budget.ts';
import { News } from './news.ts';

type Request = RobotRequest | { kind: 'conclude'; conclusion: Conclusion };

const conclude = tool(
  {
    name: 'conclude',
    description: 'End the task. "done" counts only if a verified step shows it.',
    schema: z.object({
      end: z
        .enum(['done', 'failed', 'refused', 'abstained'])
        .describe('refused: the limits forbid it. abstained: too unsure to act'),
      reason: z.string(),
    }),
  },
  ({ end, reason }): Request => ({ kind: 'conclude', conclusion: { end, reason: `the model says: ${reason}` } }),
);

const TOOLS: readonly Tool<Request>[] = [...ROBOT_TOOLS, conclude];
const SPECS = TOOLS.map(specOf);
const ADVICE = 'The latest "advice" is the call that usually comes next. Make it, unless you see a reason not to.';
const ONE_CALL = 'Answer with exactly one tool call. Call conclude when the task is done or cannot be done.';
/** The system's message, the opening, and one exchange. */
const SHORTEST = 4;
/** Tokens of the context that are left for the reply and the endpoint's own framing. */
const FOR_REPLY = 300;
const MAX_UNUSABLE = 3;
const MAX_QUOTED = 120;

/** In a trial `failed` is the call that the carton is fixed, which a model that gave no answer has not made. */
function noAnswer({ trial }: PlannerContext, reason: string): Request {
  return { kind: 'conclude', conclusion: { end: trial ? 'abstained' : 'failed', reason } };
}

/** Throws an InputError unless the reply is one whole call of a known tool. Nothing is guessed from any other. */
function callIn({ calls, text, isCutOff }: Reply): { id: string; request: Request } {
  const [call, ...others] = calls;
  if (isCutOff) throw new InputError('The reply was cut off.');
  if (!call) throw new InputError(`The reply called no tool, and said "${text.trim().slice(0, MAX_QUOTED)}".`);
  if (others.length > 0) throw new InputError(`The reply made ${calls.length} tool calls at once.`);
  return { id: call.id, request: readCall(TOOLS, call.name, call.args) };
}

/** One task's conversation. It grows at its end, so that an endpoint can cache it, and begins anew when it is too long. */
export class Dialogue {
  readonly #endpoint: Endpoint;
  readonly #budget: Budget;
  #messages: Message[] = [];
  #news = new News();
  #openCall = '';

  constructor(endpoint: Endpoint, budget: Budget, context: PlannerContext) {
    this.#endpoint = endpoint;
    this.#budget = budget;
    this.#begin(context, []);
  }

  /** What the model wants next. If it gives no usable answer, that is a conclusion. */
  async next(context: PlannerContext): Promise<Request> {
    const { image } = context;
    const picture = this.#endpoint.takesImages ? await image?.() : undefined;
    for (let unusable = 1; ; unusable += 1) {
      const reply = await this.#ask(context, picture);
      if (typeof reply === 'string') return noAnswer(context, reply);
      try {
        const { id, request } = callIn(reply);
        this.#messages.push(reply.message);
        this.#openCall = id;
        return request;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        if (unusable === MAX_UNUSABLE)
          return noAnswer(context, `the model gave ${MAX_UNUSABLE} unusable replies in a row. ${error.message}`);
        // The reply itself is left out: it may be huge, and an endpoint refuses a history with a broken call in it.
        this.#messages.push(
          { role: 'assistant', content: '(an unusable reply)' },
          { role: 'user', content: `Nothing was done: ${dataText({ error: error.message })} ${ONE_CALL}` },
        );
      }
    }
  }

  #begin(context: PlannerContext, latest: readonly Message[]): void {
    this.#news = new News();
    this.#messages = [
      { role: 'system', content: `${GUIDANCE}\n${ADVICE}\n${ONE_CALL}` },
      { role: 'user', content: this.#news.opening(context) },
      ...latest,
    ];
  }

  /** Keeps the task, how things stand now, and the last exchange. Gives whether anything was left out. */
  #shorten(context: PlannerContext): boolean {
    const isLonger = this.#messages.length > SHORTEST;
    if (isLonger) this.#begin(context, this.#messages.slice(-2));
    return isLonger;
  }

  async #ask(context: PlannerContext, picture: Picture | undefined): Promise<Reply | string> {
    if (tokensIn([this.#messages, SPECS]) + FOR_REPLY > this.#budget.context) this.#shorten(context);
    try {
      return await this.#budget.ask(
        this.#endpoint,
        { messages: this.#messages, tools: SPECS, picture },
        context.signal,
      );
    } catch (error) {
      if (!(error instanceof TooLongError)) throw error;
      return this.#shorten(context) ? this.#ask(context, picture) : error.message;
    }
  }

  /** Answers the open call, and says how things stand after it. */
  answer(result: object, context: PlannerContext): void {
    const content = this.#news.after(result, context);
    this.#messages.push({ role: 'tool', tool_call_id: this.#openCall, content });
  }
}
