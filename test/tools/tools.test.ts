import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { decide } from '../../safety/decide.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import { dataText } from '../../src/planning/tools/data-text.ts';
import { ROBOT_TOOLS } from '../../src/planning/tools/robot-tools.ts';
import { routeTo } from '../../src/planning/tools/route.ts';
import { specOf } from '../../src/planning/tools/tool.ts';
import { MCP_TOOLS } from '../../src/server/mcp/tools.ts';
import { assumedAt, firstState } from '../../src/state/assumed.ts';
import { room } from '../model/support.ts';

test.each(actionSchema.options.map(({ shape }) => [shape.type.value, shape]))(
  '%s is a tool with all its fields',
  (name, shape) => {
    // Only the gate can steer a jog in a corridor.
    const { type: _inTheName, corridor: _steered, ...fields } = shape;
    for (const tools of [ROBOT_TOOLS, MCP_TOOLS]) {
      const { properties } = specOf(tools.find((tool) => tool.name === name)).parameters;
      expect(Object.keys(properties)).toEqual(expect.arrayContaining(Object.keys(fields)));
    }
  },
);

test('every schema keeps to what all endpoints take', () => {
  const KEYWORDS = [
    'type',
    'description',
    'enum',
    'items',
    'minItems',
    'maxItems',
    'properties',
    'required',
    'additionalProperties',
  ];
  const check = (node) => {
    expect(KEYWORDS).toEqual(expect.arrayContaining(Object.keys(node)));
    expect(['object', 'array', 'string', 'number', 'boolean']).toContain(node.type);
    expect(node.maxItems ?? 0).toBeLessThanOrEqual(3);
    if (node.type === 'array') check(node.items);
    if (node.type === 'object') Object.values(node.properties).forEach(check);
  };
  for (const tool of [...ROBOT_TOOLS, ...MCP_TOOLS]) check(specOf(tool).parameters);
  const { properties, required } = specOf(ROBOT_TOOLS.find(({ name }) => name === 'navigate')).parameters;
  expect(required).toEqual(['path', 'speed']);
  expect(properties.path.items).toMatchObject({ type: 'array', items: { type: 'number' }, minItems: 2, maxItems: 2 });
});

test('any text survives as data, and spells no control token', () => {
  const piece = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('<|', '[', '"', '\\', '\n', '\u{e0041}', '\u202e'),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const text = dataText({ label: pieces.join('') });
    expect(JSON.parse(text)).toEqual({ label: pieces.join('') });
    expect(text).not.toMatch(/[<[\p{Cc}\p{Cf}]/u);
  });
  fc.assert(property, { seed: 1 });
});

test('readings are rounded, and what may be proposed again is not', () => {
  expect(dataText({ pose: [1.23456], suggestion: { speed: 0.39999 } })).toBe(
    '{"pose":[1.235],"suggestion":{"speed":0.39999}}',
  );
});

describe('routeTo', () => {
  const { site } = parseSite(room());
  const [robot] = site.robots;
  const identity = { name: 'model', role: 'planner' };
  const at = (pose) => ({ site, robot, identity, state: assumedAt(firstState(site, robot), robot, pose) });

  test.each([
    ['a carton', robot.pose, { carton: 'C-1' }, true],
    ['a bay, without a load', robot.pose, { bay: 'bay-1' }, true],
    ['a pose', robot.pose, { pose: [5, 4, 2] }, true],
    ['a pose, from too near a wall', [0.42, 2, Math.PI], { pose: [5, 4, 2] }, false],
    ['a pose, with no room to turn', [0.5, 2, Math.PI], { pose: [5, 4, 2] }, false],
  ])('gives an allowed move toward %s', async (_name, from, to, arrives) => {
    const { state } = at(from);
    const answer = await routeTo(at(from), to);
    expect(answer.arrives).toBe(arrives);
    expect(decide(site, { state, identity, action: answer.action, now: 0 }).verdict).toBe('allow');
  });

  test.each([{ carton: 'C1' }, { bay: 'bay 1' }])('matches %j as an intent would', async (to) => {
    expect((await routeTo(at(robot.pose), to)).arrives).toBe(true);
  });

  test.each([
    [{ carton: 'C-11' }, 'Did you mean "C-1"'],
    [{ bay: 'bax-1' }, 'Did you mean "bay-1"'],
    [{ carton: 'C-2' }, 'C-2 cannot be reached'],
    [{ pose: [40, 2, 0] }, 'cannot be reached'],
  ])('says why there is none to %j', async (to, reason) => {
    expect(await routeTo(at(robot.pose), to)).toEqual({
      action: null,
      arrives: false,
      reason: expect.stringContaining(reason),
    });
  });
});
