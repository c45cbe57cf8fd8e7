import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../adapters/input-error.ts';
import { modelPlanner } from '../../src/planning/model/planner.ts';
import { calls, completion, concludes, pictureIn, rig, says, scriptedEndpoint, status } from './support.ts';

const KEY = 'sk-made-up-0123456789';
const complaint = (message) => ({ error: { message } });
const hangs = () => {};

function floods(_request, response) {
  const more = () => response.write(' '.repeat(65_536), (error) => error || more());
  more();
}

describe('a task fails without a proposal after', () => {
  test.each([
    ['429', status(429, complaint('slow down')), /answered 429: slow down \(tried 3 times\)/, 3],
    ['429 with a long wait', status(429, {}, { 'retry-after': '3600' }), /asks to wait 3600 s/, 1],
    ['500', status(500, '<h1>Oops</h1>'), /answered 500: <h1>Oops<\/h1> \(tried 3 times\)/, 3],
    ['503 without a body', status(503, ''), /answered 503/, 3],
    ['401', status(401), /answered 401: it wants a key in OPENAI_API_KEY/, 1],
    ['404', status(404, { detail: 'no such model' }), /no such model.*base URL/, 1],
    ['400', status(400, { message: 'the context is full' }), /answered 400: the context is full/, 1],
    ['a redirect', status(307, '', { location: '/elsewhere' }), /redirect, which is not followed/, 1],
    ['a web page', status(200, '<html>'), /no chat completion: <html>/, 1],
    ['no choices', { choices: [] }, /no chat completion/, 1],
    ['null', status(200, 'null'), /no chat completion/, 1],
    ['no content', status(204, ''), /no chat completion: nothing/, 1],
    ['bottomless JSON', status(200, '['.repeat(100_000) + ']'.repeat(100_000)), /no chat completion/, 1],
    ['a huge reply', calls('stop', { why: 'x'.repeat(2_000_000) }), /more than 1048576 bytes/, 1],
    ['a flood', floods, /more than 1048576 bytes/, 1],
  ])('%s', async (_name, line, reason, tries) => {
    const { run, requests, ofType } = await rig([line], { images: 'off' });
    const result = await run();
    expect(result).toMatchObject({ outcome: 'failed', reason: expect.stringMatching(reason) });
    expect(result.reason.length).toBeLessThan(500);
    expect(requests).toHaveLength(tries);
    expect(ofType('proposal')).toEqual([]);
  });

  test.each([
    ['silence', hangs],
    ['a reply that never ends', (_request, response) => void response.write('{"choices": [')],
  ])('%s', async (_name, line) => {
    const { run, ofType } = await rig([line], { timeout: 0.2 });
    expect(await run()).toMatchObject({ outcome: 'failed', reason: expect.stringContaining('timed out') });
    expect(ofType('proposal')).toEqual([]);
  });

  test('a dropped connection', async () => {
    const { run } = await rig([(_request, response) => void response.destroy()], { retries: 0 });
    expect((await run()).reason).toMatch(/endpoint at 127\.0\.0\.1:\d+ could not be reached: \w/);
  });
});

test('a passing fault is tried again', async () => {
  const { run } = await rig([status(429), status(502), concludes()]);
  expect(await run()).toMatchObject({ outcome: 'abstained' });
});

test('a stop hangs up on the request', async () => {
  const hangUps = [];
  const { run, bridge, requests } = await rig(
    [
      (_request, response) => {
        hangUps.push(once(response, 'close'));
        bridge.stop('enough');
      },
    ],
    { timeout: 1e9, seconds: 1e9 },
  );
  expect(await run()).toMatchObject({ outcome: 'failed', reason: 'stopped: enough' });
  await Promise.all(hangUps);
  expect(requests).toHaveLength(1);
});

describe('images', () => {
  const textOnly = (code, message) => (request, response) =>
    pictureIn(request) ? status(code, complaint(message))(request, response) : concludes();

  test.each([
    [500, 'image input is not supported'],
    [400, 'content must be a string'],
  ])('are left out for good after %i %s', async (code, message) => {
    const { run, requests, warnings } = await rig([textOnly(code, message)]);
    expect([(await run()).outcome, (await run()).outcome]).toEqual(['abstained', 'abstained']);
    expect(requests.map((request) => pictureIn(request) !== undefined)).toEqual([true, false, false]);
    expect(warnings).toEqual([expect.stringContaining('text only')]);
  });

  test('are kept if they were not the trouble', async () => {
    const { run, requests, warnings } = await rig([status(400), status(400), concludes()]);
    expect([(await run()).outcome, (await run()).outcome]).toEqual(['failed', 'abstained']);
    expect(pictureIn(requests[2])).toBeDefined();
    expect(warnings).toEqual([]);
  });

  test('are insisted on with "on"', async () => {
    const { run } = await rig([textOnly(400, 'no images here')], { images: 'on' });
    expect((await run()).reason).toContain('no images here');
  });
});

test('parameters that an endpoint names as unsupported are given up', async () => {
  const refusals = {
    max_tokens: "Use 'max_completion_tokens' instead.",
    parallel_tool_calls: 'Unsupported: parallel_tool_calls',
    tool_choice: 'Unsupported: tool_choice',
  };
  const { run, requests } = await rig(
    [
      (request, response) => {
        const name = Object.keys(refusals).find((each) => each in request);
        return name ? status(400, complaint(refusals[name]))(request, response) : concludes();
      },
    ],
    { replyTokens: 77 },
  );
  expect(await run()).toMatchObject({ outcome: 'abstained' });
  expect(requests.at(-1).max_completion_tokens).toBe(77);
  expect(pictureIn(requests.at(-1))).toBeDefined();
});

test('a call may lack its id, give an object for arguments, and carry a signature that it wants back', async () => {
  const loose = { function: { name: 'selfCheck', arguments: { subject: 'sensors' } }, signature: 'abc' };
  const { run, requests, ofType } = await rig([completion({ tool_calls: [loose] }), calls('stop', ''), concludes()], {
    images: 'off',
  });
  await run();
  expect(ofType('proposal').map(({ action }) => action.type)).toEqual(['selfCheck', 'stop']);
  const [
    {
      tool_calls: [echo],
    },
    answer,
  ] = requests[1].messages.slice(-2);
  expect(echo).toMatchObject({
    id: answer.tool_call_id,
    signature: 'abc',
    function: { arguments: '{"subject":"sensors"}' },
  });
  expect(echo.id).toMatch(/^[a-z0-9]{9}$/);
});

describe('the key', () => {
  const disguised = `{"subject": "sensors", "why": "\\u0073${KEY.slice(1)}"}`;
  test.each([
    ['401', status(401, complaint(`Bad key ${KEY.slice(0, 14)}***`))],
    ['500', status(500, complaint(`Bearer ${KEY}`))],
    ['plain text', status(200, `${'.'.repeat(285)}${KEY}`)],
    ['words', says(KEY)],
    ["a tool's name", calls(KEY)],
    ['arguments', calls('inspect', { target: KEY })],
    ['escaped arguments', calls('selfCheck', disguised)],
    ['a conclusion', calls('conclude', { end: 'failed', reason: KEY })],
  ])('echoed in %s reaches no record', async (_name, line) => {
    const { run, requests, records } = await rig([line], { apiKey: ` ${KEY}\n`, steps: 3 });
    const result = await run();
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(JSON.stringify([result, records])).not.toContain(KEY.slice(0, 12));
  });

  test('is not needed', async () => {
    const { run, requests } = await rig([concludes()]);
    await run();
    expect(requests[0].headers.authorization).toBeUndefined();
  });

  test('is refused unquoted if it cannot be one, or stands in the address', async () => {
    const { baseUrl } = await scriptedEndpoint([hangs]);
    for (const bad of [{ apiKey: `${KEY}\nx` }, { baseUrl: baseUrl.replace('//', `//me:${KEY}@`) }, { baseUrl: KEY }]) {
      const make = () => modelPlanner({ model: 'm', baseUrl, ...bad });
      expect(make).toThrow(InputError);
      expect(make).not.toThrow(KEY);
    }
  });
});

test('the base URL may be a whole endpoint, with a query', async () => {
  const { baseUrl, requests } = await scriptedEndpoint([concludes()]);
  const { run } = await rig([hangs], { baseUrl: `${baseUrl}/chat/completions/?api-version=1` });
  await run();
  expect(requests[0].url).toBe('/v1/chat/completions?api-version=1');
});
