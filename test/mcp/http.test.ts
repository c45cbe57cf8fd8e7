import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, it, onTestFinished } from 'vitest';
import { CREEP, NOBODY_AROUND, send, serving, until } from '../server/support.ts';
import { hall } from '../support/bridge.ts';

async function connected(url, token) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const transport = new StreamableHTTPClientTransport(new URL('/v1/mcp', url), { requestInit });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const use = async (name, args = {}) => JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);
  return { use, transport };
}

it('tells a client the limits that bind, takes names as people write them, and gives the new pose', async () => {
  const robots = [{ id: 'picker-1', pose: [2, 2, 0], maxSpeed: 0.6 }];
  const cartons = [
    { id: 'C-1', pose: [2.9, 2, 0] },
    { id: 'C-2', pose: [1, 2.25, 0] },
  ];
  const { url, tokens, ofType } = await serving({ site: hall({ robots, cartons, policy: NOBODY_AROUND }) });
  const { use } = await connected(url, tokens.operator);
  const { site } = await use('getState');
  expect(site).toMatchObject({
    role: 'planner',
    limits: { maxSpeed: 0.6 },
    robot: { footprint: [-0.35, -0.3, 0.35, 0.3] },
  });
  expect(site.bays[0].size).toHaveLength(2);
  const behind = await use('dryRun', { action: { type: 'pick', target: 'carton 2', maxForce: 40 } });
  expect(behind.violations.map(({ message }) => message)).toContain('C-2 is not ahead of the front edge');
  expect(ofType('proposal')).toEqual([]);
  expect((await use('inspect', { target: 'c1' })).outcome).toBe('verified');
  const { arrived, robot } = await use('goTo', { bay: 'Bay 1' });
  expect([arrived, Math.hypot(robot.pose[0] - 1, robot.pose[1] - 4.5) < 2]).toEqual([true, true]);
});

it('keeps a conversation to its token, and ends its work with it', async () => {
  const { url, tokens, ofType, isMoving } = await serving({ bridge: { pace: 1 } });
  await expect(connected(url, 'wrong')).rejects.toThrow('unauthorized');
  await expect(connected(url, tokens.viewer)).rejects.toThrow('cannot plan');
  const { use, transport } = await connected(url, tokens.planner);
  const { type, ...jog } = CREEP;
  use(type, jog).catch(() => {});
  await until(isMoving);
  const headers = { 'mcp-session-id': transport.sessionId };
  expect((await send(url, 'DELETE', '/v1/mcp', { token: tokens.operator, headers })).status).toBe(404);
  await transport.terminateSession();
  await until(() => ofType('outcome').length > 0);
  expect(isMoving()).toBe(false);
});
