import { setTimeout as sleep } from 'node:timers/promises';
import OpenAI, { APIError } from 'openai';
import { isLoopback } from '../loopback.ts';
import { type ImageMode, MODEL_DEFAULTS } from './defaults.ts';
import { checkedKey, parseWithoutKey, withoutKey } from './key.ts';
import { type Reply, replyOf } from './reply.ts';
import { type Feature, featureToDrop, type Question, requestOf, TOO_LONG } from './request.ts';
import { MAX_TIMER, milliseconds } from './timer.ts';
import { boundedFetch, checkedBaseUrl, MAX_REPLY_BYTES, OversizedReply } from './transport.ts';

export interface EndpointOptions {
  model: string;
  /** Such as http://127.0.0.1:8080/v1. There is no default. */
  baseUrl: string;
  /** A local endpoint needs none. */
  apiKey?: string;
  /** `auto` goes on without images once the endpoint has refused one, and `on` fails then. */
  images?: ImageMode;
  replyTokens?: number;
  /** The request's `reasoning_effort`. Default: none is sent, unless the endpoint asks for `none`. */
  reasoning?: string;
  /** Seconds for one reply. */
  timeout?: number;
  retries?: number;
  warn?: (message: string) => void;
}

/** The endpoint gave no reply. The message is fit for a log. */
export class EndpointError extends Error {}

/** The conversation does not fit the model's context. */
export class TooLongError extends EndpointError {}

/** One try that brought no reply. */
interface Miss {
  reason: string;
  status?: number;
  complaint?: string;
  mayPass?: boolean;
  /** Seconds that the endpoint asks to be left alone. */
  wait?: number;
}

const BACKOFF = { first: 0.5, longest: 30 } as const;
const MAX_QUOTED = 300;

/** The client keeps only the `error` field of a body, and not every endpoint puts its complaint there. */
class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    body: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, { error: (body as { error?: unknown })?.error ?? body }, text, headers);
  }
}

function secondsToWait(headers: Headers | undefined): number | undefined {
  const exact = Number(headers?.get('retry-after-ms') ?? Number.NaN);
  if (exact >= 0) return exact / 1000;
  const given = headers?.get('retry-after');
  if (!given) return undefined;
  const seconds = Number.isNaN(Number(given)) ? (Date.parse(given) - Date.now()) / 1000 : Number(given);
  return seconds >= 0 ? seconds : undefined;
}

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

/** An OpenAI-compatible chat endpoint. It remembers which parts of a request this one does not take. */
export class Endpoint {
  readonly #options: EndpointOptions;
  readonly #client: OpenAI;
  readonly #key: string | undefined;
  readonly #host: string;
  #without: ReadonlySet<Feature>;
  #replies = 0;

  constructor(options: EndpointOptions) {
    const url = checkedBaseUrl(options.baseUrl);
    this.#options = options;
    this.#key = checkedKey(options.apiKey, 'The API key');
    this.#host = url.host;
    this.#without = new Set(options.images === 'off' ? ['images'] : []);
    if (this.#key && url.protocol === 'http:' && !isLoopback(url.hostname))
      options.warn?.(`the API key goes to ${url.host} unencrypted`);
    this.#client = new Client({
      baseURL: url.origin + url.pathname,
      defaultQuery: Object.fromEntries(url.searchParams),
      // The client insists on a key, but lets the header be left out.
      apiKey: this.#key ?? 'none',
      adminAPIKey: null,
      ...(!this.#key && { defaultHeaders: { Authorization: null } }),
      fetch: boundedFetch,
      // Its own pauses between tries cannot be aborted, and its debug log would print the context.
      maxRetries: 0,
      timeout: MAX_TIMER,
      logLevel: 'off',
    });
  }

  get takesImages(): boolean {
    return !this.#without.has('images');
  }

  /** Rejects with an EndpointError, or with anything once the signal has aborted. */
  async ask(question: Question, signal: AbortSignal): Promise<Reply> {
    const { retries = MODEL_DEFAULTS.retries, images = MODEL_DEFAULTS.images } = this.#options;
    const without = new Set(this.#without);
    const mayDropImages = images === 'auto' && question.picture !== undefined;
    for (let retried = 0; ; ) {
      const answer = await this.#try(question, without, signal);
      if (!('reason' in answer)) {
        this.#settleFor(without);
        return answer;
      }
      const feature = answer.status && featureToDrop(answer.status, answer.complaint ?? '', without, mayDropImages);
      if (feature) {
        without.add(feature);
        continue;
      }
      const wait = answer.wait ?? Math.min(BACKOFF.first * (1 << retried), BACKOFF.longest);
      if (!answer.mayPass || retried >= retries || wait > BACKOFF.longest) {
        const tries = retried > 0 ? ` (tried ${retried + 1} times)` : '';
        const asked = wait > BACKOFF.longest ? ` (it asks to wait ${Math.round(wait)} s)` : '';
        const Failure = TOO_LONG.test(answer.complaint ?? '') ? TooLongError : EndpointError;
        throw new Failure(`the model endpoint at ${this.#host} ${answer.reason}${tries}${asked}`);
      }
      retried += 1;
      await sleep(milliseconds(wait), undefined, { signal });
    }
  }

  /** Only a request that then succeeded shows that the dropped parts were the trouble. */
  #settleFor(without: ReadonlySet<Feature>): void {
    if (this.takesImages && without.has('images'))
      this.#options.warn?.(`the endpoint at ${this.#host} refused the camera image, so the model gets text only`);
    this.#without = without;
  }

  async #try(question: Question, without: ReadonlySet<Feature>, signal: AbortSignal): Promise<Reply | Miss> {
    const { model, replyTokens = MODEL_DEFAULTS.replyTokens, timeout = MODEL_DEFAULTS.timeout } = this.#options;
    const late = AbortSignal.timeout(milliseconds(timeout));
    let text: string;
    try {
      const request = requestOf({ model, replyTokens, reasoning: this.#options.reasoning }, question, without);
      const pending = this.#client.chat.completions.create(request, { signal: AbortSignal.any([signal, late]) });
      text = await (await pending.asResponse()).text();
    } catch (error) {
      signal.throwIfAborted();
      return late.aborted ? { reason: `timed out: no whole reply came within ${timeout} s` } : this.#missOf(error);
    }
    const body = parseWithoutKey(text, this.#key);
    // Nine letters or digits: the one form of id that every chat template takes.
    const spareId = `call${String(this.#replies++ % 100_000).padStart(5, '0')}`;
    const found = this.#quoted(body === undefined ? text : JSON.stringify(body));
    return replyOf(body, this.#key, spareId) ?? { reason: `answered with no chat completion: ${found || 'nothing'}` };
  }

  #missOf(error: unknown): Miss {
    const cause = rootCause(error);
    if (cause instanceof OversizedReply) return { reason: `sent a reply of more than ${MAX_REPLY_BYTES} bytes` };
    if (!(error instanceof APIError) || error.status === undefined) {
      const { code, message } = cause as NodeJS.ErrnoException;
      return { reason: `could not be reached: ${this.#quoted(String(message || code))}`, mayPass: true };
    }
    const status: number = error.status;
    // The complaint about a key tends to quote part of it.
    if (status === 401 || status === 403) {
      const advice = this.#key ? 'it does not accept the key for this model' : 'it wants a key in OPENAI_API_KEY';
      return { reason: `answered ${status}: ${advice}` };
    }
    if (status < 400) return { reason: `answered ${status}, a redirect, which is not followed` };
    const complaint = error.message.replace(/^\d+ /, '');
    const hint = status === 404 ? " (check the model's name, and the base URL, which mostly ends in /v1)" : '';
    return {
      reason: `answered ${status}: ${this.#quoted(complaint)}${hint}`,
      status,
      complaint,
      mayPass: status === 408 || status === 429 || (status >= 500 && !TOO_LONG.test(complaint)),
      wait: secondsToWait(error.headers),
    };
  }

  #quoted(text: string): string {
    return withoutKey(text, this.#key).replace(/\s+/g, ' ').trim().slice(0, MAX_QUOTED);
  }
}
