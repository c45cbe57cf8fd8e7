import {
  type BodyOf,
  type Operation,
  type ParamsOf,
  type Problem,
  problemSchema,
  type QueryOf,
  type ResponseOf,
  ROUTES,
  type Route,
  VIEW_HEADER,
} from './contract.ts';

/** The server answered with a status of 400 or more. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  readonly problem: Problem;

  constructor(status: number, problem: Problem) {
    super(problem.message);
    this.status = status;
    this.problem = problem;
  }
}

export interface CallParts<O extends Operation> {
  params?: ParamsOf<O>;
  query?: QueryOf<O>;
  body?: BodyOf<O>;
  /** In a fleet, the robot that is meant. */
  robot?: string;
  /** The idempotency key. */
  key?: string;
  /** The view that the command was given on. */
  view?: string;
  signal?: AbortSignal;
}

export type Call = <O extends Operation>(operation: O, parts?: CallParts<O>) => Promise<ResponseOf<O>>;

export function pathOf(operation: Operation, params: object = {}, query: object = {}): string {
  const values = new Map(Object.entries(params));
  const path = ROUTES[operation].path.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(values.get(name)));
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined)).toString();
  return search ? `${path}?${search}` : path;
}

/** A typed client for the routes that answer in JSON. It works in Node and in a browser. */
export function apiClient(baseUrl: string, token: string): Call {
  return async <O extends Operation>(operation: O, parts: CallParts<O> = {}) => {
    const { params, query, body, robot, key, view, signal } = parts;
    const { method, isFile }: Route = ROUTES[operation];
    const response = await fetch(
      new URL(pathOf(operation, params as object, { ...(query as object), robot }), baseUrl),
      {
        method,
        headers: {
          authorization: `Bearer ${token}`,
          ...(body !== undefined && { 'content-type': isFile ? 'application/octet-stream' : 'application/json' }),
          ...(key !== undefined && { 'idempotency-key': key }),
          ...(view !== undefined && { [VIEW_HEADER]: view }),
        },
        body: body === undefined || isFile ? (body as Uint8Array<ArrayBuffer> | undefined) : JSON.stringify(body),
        redirect: 'error',
        signal,
      },
    );
    if (response.ok) return (await response.json()) as ResponseOf<O>;
    const problem = problemSchema.safeParse(await response.json().catch(() => undefined)).data;
    throw new ApiError(
      response.status,
      problem ?? { error: 'http', message: `The server answered ${response.status}.` },
    );
  };
}
