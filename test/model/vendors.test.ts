import { expect, test } from 'vitest';
import { calls, completion, concludes, pictureIn, rig, status, wholeMove } from './support.ts';

const refuses = (message) => status(400, { error: { message } });
const INSPECT = calls('inspect', { target: 'C-1' });

test('reasoning is switched off for a model that takes tools only so, and can be set', async () => {
  const complaint = "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.";
  const strict = await rig([
    (request, response) => (request.reasoning_effort === 'none' ? concludes() : refuses(complaint)(request, response)),
  ]);
  expect((await strict.run()).outcome).toBe('abstained');
  const { run, requests } = await rig([concludes()], { reasoning: 'low' });
  await run();
  expect(requests[0].reasoning_effort).toBe('low');
});

test("the image is kept for a model that takes no user's message after a tool's", async () => {
  const answer = (request, response) =>
    request.messages.at(-2).role === 'tool'
      ? refuses("Unexpected role 'user' after role 'tool'")(request, response)
      : concludes();
  const { run, requests } = await rig([INSPECT, answer]);
  expect((await run()).outcome).toBe('abstained');
  expect(pictureIn(requests.at(-1))).toBeDefined();
});

test("a model's refusal is given as the reason", async () => {
  const { run } = await rig([completion({ refusal: 'I will not drive a robot.' })]);
  expect((await run()).reason).toContain('I will not drive a robot.');
});

test('a wait in milliseconds comes before one in seconds', async () => {
  const { run } = await rig([status(429, {}, { 'retry-after': '3600', 'retry-after-ms': '1' }), concludes()]);
  expect((await run()).outcome).toBe('abstained');
});

test('a long conversation is cut, and keeps its task', async () => {
  const script = [...Array(12).fill(INSPECT), ...wholeMove('C-1', 'bay-1')];
  const { run, requests } = await rig(script, { images: 'off' });
  expect((await run()).outcome).toBe('verified');
  expect(Math.max(...requests.map(({ messages, tools }) => JSON.stringify([messages, tools]).length))).toBeLessThan(
    3 * 4096,
  );
  for (const { messages } of requests) expect(messages[1].content).toMatch(/Task.*C-1.*bay-1/);
});

test('a conversation that the endpoint finds too long is cut and sent again', async () => {
  const answer = (request, response) =>
    request.messages.length > 4
      ? refuses('the request exceeds the available context size')(request, response)
      : concludes();
  const { run } = await rig([INSPECT, INSPECT, answer], { images: 'off', context: 100_000 });
  expect((await run()).outcome).toBe('abstained');
});
