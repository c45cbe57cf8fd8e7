import { z } from 'zod';
import { idSchema } from '../../../safety/schema/basics.ts';
import { ROBOT_TOOLS, type RobotRequest } from '../../planning/tools/robot-tools.ts';
import { type Tool, tool } from '../../planning/tools/tool.ts';
import { intentRequestSchema } from '../contract.ts';

export type Request =
  | RobotRequest
  | { kind: 'getState'; search?: string }
  | { kind: 'getBeliefs'; carton?: string }
  | { kind: 'getCamera' }
  | { kind: 'dryRun'; action: unknown }
  | { kind: 'runIntent'; text: string }
  | { kind: 'wait'; work: string }
  | { kind: 'stop' }
  | { kind: 'emergencyStop'; reason?: string };

/** No argument can keep these from happening. */
export const STOPS: Tool<Request>[] = [
  {
    name: 'stop',
    description: 'Brake at once, and end the work under way. It does not latch.',
    schema: z.object({}),
    read: () => ({ kind: 'stop' }),
  },
  {
    name: 'emergencyStop',
    description: 'Brake at once, end all work, and latch. Only a person can lift the latch.',
    schema: z.object({ reason: z.string().optional() }),
    read: ({ reason }) => ({
      kind: 'emergencyStop',
      reason: typeof reason === 'string' ? reason.slice(0, 500) : undefined,
    }),
  },
];

export const MCP_TOOLS: readonly Tool<Request>[] = [
  tool(
    {
      name: 'getState',
      description: 'The limits, bays and zones, the robot and the nearest cartons, as far as a planner may see them.',
      schema: z.strictObject({
        search: z.string().optional().describe('List only cartons whose id, SKU or colour holds this text'),
      }),
      isReadOnly: true,
    },
    ({ search }): Request => ({ kind: 'getState', search }),
  ),
  tool(
    {
      name: 'getBeliefs',
      description:
        'What is believed of cartons, with the probes worth making, and memories and surprises. Ask again after a probe.',
      schema: z.strictObject({
        carton: idSchema.optional().describe('Only this carton. Default: those last touched or seen'),
      }),
      isReadOnly: true,
    },
    ({ carton }): Request => ({ kind: 'getBeliefs', carton }),
  ),
  tool(
    { name: 'getCamera', description: "The camera's view now.", schema: z.object({}), isReadOnly: true },
    (): Request => ({ kind: 'getCamera' }),
  ),
  tool(
    {
      name: 'runIntent',
      description:
        "Hand a whole task to pickbridge's own planner. This is the simplest way to move a carton, go or inspect.",
      schema: intentRequestSchema,
    },
    ({ text }): Request => ({ kind: 'runIntent', text }),
  ),
  tool(
    {
      name: 'dryRun',
      description: 'What the authority would say to an action now. Nothing moves, and nothing is logged.',
      schema: z.strictObject({
        action: z
          .looseObject({ type: z.string() })
          .describe("The name of an action's tool as `type`, with its arguments"),
      }),
      isReadOnly: true,
    },
    ({ action }): Request => ({ kind: 'dryRun', action }),
  ),
  ...ROBOT_TOOLS.filter(({ name }) => name !== 'stop'),
  tool(
    {
      name: 'wait',
      description: 'Wait for work that a tool has answered as still running, and get its result.',
      schema: z.strictObject({ work: z.string().describe('As that answer gave it') }),
      isReadOnly: true,
    },
    ({ work }): Request => ({ kind: 'wait', work }),
  ),
  ...STOPS,
];
