import { randomUUID } from 'node:crypto';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { callerFor } from '../api.ts';
import { BOUNDS } from '../contract.ts';
import type { Hub } from '../hub.ts';
import type { Session } from '../identity/sessions.ts';
import { Refused } from '../refused.ts';
import { Picker } from './picker.ts';
import { mcpServer } from './server.ts';
import { Tasks } from './tasks.ts';

/** Seconds that a tool call waits. The SDK's client gives up after 60. */
const PATIENCE = 45;

interface Conversation {
  session: Session;
  transport: StreamableHTTPServerTransport;
}

/** MCP over streamable HTTP. Each client is a planner, under the name of its token. */
export class McpOverHttp {
  readonly #hub: Hub;
  /** The one that was used last comes last. */
  readonly #open = new Map<string, Conversation>();

  constructor(hub: Hub) {
    this.#hub = hub;
  }

  async handle(
    session: Session,
    robot: string | undefined,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<void> {
    const id = request.headers['mcp-session-id']?.toString();
    const known = id === undefined ? undefined : this.#open.get(id);
    if (id !== undefined && known?.session !== session) throw new Refused('not-found', 'There is no such MCP session.');
    if (id !== undefined && known && this.#open.delete(id)) this.#open.set(id, known);
    const transport = known?.transport ?? (await this.#begin(session, robot));
    reply.hijack();
    await transport.handleRequest(request.raw, reply.raw, request.body);
  }

  async #begin(session: Session, robot: string | undefined): Promise<StreamableHTTPServerTransport> {
    if (session.identity.role === 'viewer') throw new Refused('forbidden', "A viewer's token cannot plan.");
    const planner: Session = { ...session, identity: { ...session.identity, role: 'planner' } };
    const tasks = new Tasks(PATIENCE);
    const server = mcpServer(await Picker.reach(callerFor(this.#hub, planner), robot), tasks);
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => {
        this.#open.set(id, { session, transport });
        if (this.#open.size > BOUNDS.mcpSessions) void this.#open.values().next().value?.transport.close();
      },
    });
    server.onclose = () => {
      this.#open.delete(transport.sessionId ?? '');
      void tasks.halt('the MCP client has gone');
    };
    await server.connect(transport);
    return transport;
  }
}
