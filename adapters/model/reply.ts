import type OpenAI from 'openai';
import { z } from 'zod';
import { parseWithoutKey } from './key.ts';

export type Message = OpenAI.ChatCompletionMessageParam;

export interface ToolCall {
  id: string;
  name: string;
  /** Undefined if they are no JSON. */
  args: unknown;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  /** It ran into the token limit or a filter. */
  isCutOff: boolean;
  /** Sent and received, if the endpoint counts them. */
  tokens: number | undefined;
  /** The reply as it goes back into the conversation. */
  message: Message;
}

/** Loose, since some endpoints sign a call in a field of their own and want it back. */
const callSchema = z.looseObject({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});

const messageSchema = z.object({
  content: z.string().catch(''),
  tool_calls: z.array(callSchema).nullish(),
  refusal: z.string().optional().catch(undefined),
  reasoning: z.string().optional().catch(undefined),
  reasoning_content: z.string().optional().catch(undefined),
  reasoning_details: z.array(z.unknown()).optional().catch(undefined),
});

const completionSchema = z.object({
  choices: z.tuple([z.object({ message: messageSchema, finish_reason: z.string().nullish() })], z.unknown()),
  usage: z.object({ total_tokens: z.number().positive() }).optional().catch(undefined),
});

/** Some endpoints give an object in place of JSON text, and nothing at all for a tool without parameters. */
function argumentsOf(given: unknown, key: string | undefined): unknown {
  if (typeof given !== 'string') return given ?? {};
  return given.trim() === '' ? {} : parseWithoutKey(given, key);
}

/** Undefined if the body is no chat completion. `spareId` names a call that came without an id. */
export function replyOf(body: unknown, key: string | undefined, spareId: string): Reply | undefined {
  const completion = completionSchema.safeParse(body).data;
  if (!completion) return undefined;
  const [{ message, finish_reason: ending }] = completion.choices;
  const { tool_calls: given, ...said } = message;
  const read = (given ?? []).map(({ index: _ofAStream, ...call }) => {
    const [id, name, args] = [call.id || spareId, call.function.name, argumentsOf(call.function.arguments, key)];
    const echo = { ...call, id, type: 'function', function: { name, arguments: JSON.stringify(args ?? {}) } } as const;
    return { call: { id, name, args }, echo };
  });
  return {
    text: said.content || (said.refusal ?? ''),
    calls: read.map(({ call }) => call),
    isCutOff: ending === 'length' || ending === 'content_filter',
    tokens: completion.usage?.total_tokens,
    message: { ...said, role: 'assistant', ...(read.length > 0 && { tool_calls: read.map(({ echo }) => echo) }) },
  };
}
