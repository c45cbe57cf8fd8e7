import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  type CallToolResult,
  ErrorCode,
  type Tool as ListedTool,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { parseData } from '../../../adapters/files/document.ts';
import { isContainer } from '../../../adapters/files/source.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { VERSION } from '../../../adapters/package.ts';
import { dataText } from '../../planning/tools/data-text.ts';
import { GUIDANCE } from '../../planning/tools/robot-tools.ts';
import { readCall, specOf } from '../../planning/tools/tool.ts';
import { ApiError } from '../client.ts';
import type { Picker } from './picker.ts';
import type { Tasks } from './tasks.ts';
import { MCP_TOOLS, type Request, STOPS } from './tools.ts';

const LISTED = MCP_TOOLS.map((tool): ListedTool => {
  const { name, description, parameters } = specOf(tool);
  const annotations = { readOnlyHint: tool.isReadOnly === true, openWorldHint: false };
  return { name, description, inputSchema: parameters as ListedTool['inputSchema'], annotations };
});

const callSchema = z.object({ name: z.string(), arguments: z.unknown().optional() });

const asText = (answer: object): CallToolResult => ({ content: [{ type: 'text', text: dataText(answer) }] });

async function cameraView(picker: Picker): Promise<CallToolResult> {
  const picture = await picker.camera();
  if (!picture) return asText({ image: null, reason: 'the robot gives no image, or the policy withholds it' });
  return { content: [{ type: 'image', mimeType: picture.mediaType, data: picture.data }] };
}

async function answer(
  picker: Picker,
  tasks: Tasks,
  request: Exclude<Request, { kind: 'getCamera' }>,
  cancel: AbortSignal,
): Promise<object> {
  switch (request.kind) {
    case 'getState':
      return picker.state(request.search);
    case 'getBeliefs':
      return picker.beliefs(request.carton);
    case 'dryRun':
      return picker.dryRun(request.action);
    case 'findRoute':
      return picker.findRoute(request.to);
    case 'goTo':
      return tasks.begin((signal) => picker.goTo(request.to, signal), cancel);
    case 'runIntent':
      return tasks.begin((signal) => picker.runIntent(request.text, signal), cancel);
    case 'act':
      return tasks.begin((signal) => picker.act(request.proposal, signal), cancel);
    case 'wait':
      return tasks.wait(request.work, cancel);
    case 'stop':
      return (await Promise.all([picker.stop(), tasks.halt('stop was called')]))[0];
    case 'emergencyStop':
      return (await Promise.all([picker.emergencyStop(request.reason), tasks.halt('emergency stop')]))[0];
  }
}

function requestOf(params: unknown): Request {
  const { name, arguments: args } = parseData(params, callSchema, 'tools/call');
  const stop = STOPS.find((each) => each.name === name);
  return stop ? stop.read(isContainer(args) ? args : {}) : readCall(MCP_TOOLS, name, args ?? {});
}

function complaint(error: unknown): string {
  if (error instanceof InputError || error instanceof ApiError) return error.message;
  return `The picker did not answer (${String(error)}). What it did is unknown: call getState before anything else.`;
}

/**
 * Built on the SDK's plain Server, whose tool list is ours to write: McpServer would list a pose as a tuple, which many
 * hosts' models refuse, and would turn a malformed action away before the authority could log its denial.
 */
export function mcpServer(picker: Picker, tasks: Tasks): Server {
  const server = new Server(
    { name: 'pickbridge', version: VERSION },
    {
      capabilities: { tools: {} },
      instructions: `${GUIDANCE}\nBegin with getState, and read beliefs with getBeliefs. runIntent does a whole move.`,
    },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: LISTED }));
  // A handler set for tools/call never sees a call whose arguments the SDK dislikes, not even a stop.
  server.fallbackRequestHandler = async ({ method, params }, { signal }) => {
    if (method !== 'tools/call') throw new McpError(ErrorCode.MethodNotFound, 'Method not found');
    try {
      const request = requestOf(params);
      if (request.kind === 'getCamera') return await cameraView(picker);
      return asText(await answer(picker, tasks, request, signal));
    } catch (error) {
      return { ...asText({ error: complaint(error) }), isError: true };
    }
  };
  return server;
}
