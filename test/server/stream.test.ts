import { describe, expect, it, onTestFinished } from 'vitest';
import { BOUNDS } from '../../src/server/contract.ts';
import { hall } from '../support/bridge.ts';
import { NOBODY_AROUND, NUDGE, send, serving, until, watch } from './support.ts';

const BACK = { type: 'drive', speed: -0.05, turnRate: 0 };
const seqs = (records) => records.map(({ seq }) => seq);

describe('the stream', () => {
  it('resumes after a drop with every record once, also those that memory no longer has', async () => {
    const { url, tokens, act, records, as } = await serving({ recordsKept: 8 });
    const first = await watch(url, tokens.viewer, { query: '?after=-1' });
    await act(NUDGE);
    await until(() => first.records().length > 4);
    first.socket.terminate();
    await first.closed;
    await act(NUDGE);
    const second = await watch(url, tokens.viewer, { query: `?after=${first.records().at(-1).seq}&frames=off` });
    await act(NUDGE);
    await until(() => second.records().at(-1)?.seq === records.length - 1);
    const whole = JSON.parse(JSON.stringify(records));
    expect([...first.records(), ...second.records()]).toEqual(whole);
    expect(second.events[0]).toMatchObject({ type: 'hello', log: first.events[0].log });
    expect([second.ofType('live').length, second.ofType('frame').length]).toEqual([1, 0]);
    expect(await as.viewer('records', { query: { after: 2, limit: 20 } })).toEqual({
      records: whole.slice(3, 23),
      next: 22,
      head: whole.length - 1,
    });
  });

  it('sends only the changes of the cartons to one who asks for that, and answers a ping', async () => {
    const { url, tokens, as } = await serving();
    const stream = await watch(url, tokens.viewer, { query: '?cartons=changes' });
    const changes = () => stream.ofType('state').flatMap(({ cartons }) => cartons ?? []);
    await as.operator('stock', { body: { id: 'N-1', pose: [7, 1, 0] } });
    await until(() => changes().some(({ put }) => put.some(({ id }) => id === 'N-1')));
    await as.operator('reconcile', { params: { id: 'N-1' }, body: { pose: null } });
    await until(() => changes().some(({ gone }) => gone.includes('N-1')));
    const [first, ...later] = stream.ofType('state').map(({ state }) => state.cartons.length);
    expect([first > 0, new Set(later)]).toEqual([true, new Set([0])]);
    stream.socket.send(JSON.stringify({ type: 'ping', sent: 7 }));
    expect(await until(() => stream.ofType('pong')[0])).toMatchObject({ sent: 7, time: expect.any(Number) });
  });

  it('shows the robot as it works: pose, scan, forces under their caps, the load and the state', async () => {
    const { url, tokens, act } = await serving({ bridge: { pace: 4 } });
    const stream = await watch(url, tokens.viewer);
    const frames = () => stream.ofType('frame').map(({ frame }) => frame);
    await act({ type: 'pick', target: 'C-1', maxForce: 70, gripForce: 60 });
    await until(() => frames().at(-1).load && stream.ofType('state').at(-1).state.load);
    expect(frames().at(-1)).toMatchObject({
      stale: false,
      load: { id: 'C-1', pose: [expect.closeTo(2, 0), expect.closeTo(2, 1), expect.any(Number)] },
      caps: { lift: 150 },
    });
    expect(frames().at(-1).scan).toContainEqual([expect.closeTo(0, 1), expect.closeTo(2, 1)]);
    expect(frames().find(({ permit }) => permit !== undefined).caps).toMatchObject({ lift: 70, grip: 60 });
  });

  it("says when the pose is stale, and gives the monitor's objection", async () => {
    const { url, tokens, as, creeping } = await serving();
    const stream = await watch(url, tokens.viewer);
    await creeping();
    await as.operator('twinEvent', { body: { type: 'glitch', sensor: 'base', kind: 'stale', seconds: 6 } });
    const { frame } = await until(() =>
      stream.ofType('frame').find((each) => each.frame.stale && each.frame.objection),
    );
    expect(frame.objection).toMatchObject({ verdict: 'hold', cause: 'reading' });
    await as.operator('setTwin', { body: { pace: 50 } });
  });

  it('drops frames for a client that does not read, holds up nothing, and loses it no record', async () => {
    const { url, tokens, act, bridge, records } = await serving({ bridge: { pace: 50 } });
    const slow = await watch(url, tokens.viewer, { query: '?after=-1' });
    slow.socket.pause();
    const dropped = async () =>
      Number(
        /^pickbridge_frames_dropped_total (\d+)/m.exec(
          (await send(url, 'GET', '/metrics', { token: tokens.viewer })).body,
        )[1],
      );
    // The bulkiest records are of a long path, proposed past the API's rate limit.
    const path = Array.from({ length: 1000 }, (_, index) => [Math.PI + index / 7000, Math.E]);
    const action = { type: 'navigate', path, speed: 1e7, speeds: path.map(([x]) => x) };
    const propose = () => bridge.propose({ action }, { name: 'vic', role: 'viewer' });
    while ((await dropped()) === 0) expect((await propose()).outcome).toBe('refused');
    expect((await act(NUDGE)).outcome).toBe('verified');
    slow.socket.resume();
    await until(() => slow.records().length === records.length);
    expect(seqs(slow.records())).toEqual(seqs(records));
  });

  it('has a bound for each token, which leaves room for others', async () => {
    const { url, tokens } = await serving();
    for (let count = 0; count < BOUNDS.streamsPerToken; count++)
      await watch(url, tokens.planner, { query: '?frames=off' });
    await expect(watch(url, tokens.planner)).rejects.toMatchObject({ status: 429 });
    await watch(url, tokens.operator);
  });
});

describe('driving by keyboard', () => {
  async function driving(command = BACK, options = {}) {
    const rig = await serving(options);
    const stream = await watch(rig.url, rig.tokens.operator);
    const timer = setInterval(() => stream.say(command), 30);
    const letGo = () => clearInterval(timer);
    onTestFinished(letGo);
    return { ...rig, stream, letGo };
  }

  it.each([
    ['the key is released', ({ stream }) => stream.say({ type: 'release' }), 'the driver let go'],
    ['renewals end', () => {}, "the driver's commands stopped coming"],
    ['the connection ends', ({ stream }) => stream.socket.terminate(), "the driver's connection ended"],
  ])('goes through the authority, and stops when %s', async (_name, end, detail) => {
    const rig = await driving();
    await until(rig.isMoving);
    expect(await rig.as.viewer('state')).toMatchObject({ driver: 'operator-1' });
    rig.letGo();
    end(rig);
    await until(() => rig.ofType('effect').at(-1)?.status === 'stopped');
    expect(rig.ofType('effect').at(-1).detail).toBe(detail);
    expect(rig.ofType('proposal')[0]).toMatchObject({ planner: 'keyboard', identity: { name: 'operator-1' } });
    expect(rig.isMoving()).toBe(false);
    expect((await rig.act(NUDGE)).outcome).toBe('verified');
  });

  it('goes only as far as is allowed, and then says why', async () => {
    const { stream, bridge, ofType } = await driving({ type: 'drive', speed: 0.5, turnRate: 0 });
    const refusal = await until(() => stream.ofType('drive').find(({ status }) => status === 'refused'));
    expect(refusal.reason).toContain('C-1');
    expect(ofType('permit')[0].terms.action.duration).toBeLessThan(1);
    expect(bridge.truth().violations).toEqual([]);
  });

  it('does not start again after a stop and a reset while the key stays down', async () => {
    const { stream, isMoving, as, ofType, act } = await driving();
    await until(isMoving);
    stream.say({ type: 'stop' });
    await until(() => stream.ofType('drive').some(({ status }) => status === 'refused'));
    await as.operator('reset');
    await act({ type: 'selfCheck', subject: 'link' });
    expect(ofType('proposal').map(({ planner }) => planner)).toEqual(['keyboard', 'api']);
  });

  it('is not for planners or viewers, nor while the robot is at work', async () => {
    const { url, tokens, creeping, ofType } = await serving({ site: hall({ policy: NOBODY_AROUND }) });
    for (const role of ['viewer', 'planner']) {
      const stream = await watch(url, tokens[role]);
      stream.say(BACK);
      expect(await until(() => stream.ofType('problem')[0])).toMatchObject({ error: 'forbidden' });
    }
    await creeping();
    const stream = await watch(url, tokens.supervisor);
    stream.say(BACK);
    expect(await until(() => stream.ofType('drive')[0])).toMatchObject({
      status: 'refused',
      reason: 'the robot is at work',
    });
    expect(ofType('proposal')).toHaveLength(1);
  });
});
