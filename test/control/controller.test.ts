import { describe, expect, it, vi } from 'vitest';
import { Latest } from '../../adapters/threads/latest.ts';
import { StateMirror } from '../../adapters/threads/state-mirror.ts';
import { Authority } from '../../safety/authority.ts';
import { Controller } from '../../src/control/thread/controller.ts';
import { HEARTBEATS, STOPS } from '../../src/control/thread/protocol.ts';
import { makeTwin, OPEN_FLOOR } from '../adapters/ros/support/rig.ts';
import { OPERATOR } from '../support/bridge.ts';

const JOG = { type: 'jog', speed: 0.2, turnRate: 0, duration: 3 };
const PATIENCE = 0.25;

/** The control thread's side on the twin's clock, with the test as the main thread. */
async function controlled() {
  const { site, twin } = makeTwin(OPEN_FLOOR);
  const [robot] = site.robots;
  const counters = new Int32Array(new SharedArrayBuffer(8));
  const status = Latest.allocate(1 << 20);
  const main = { isRunning: true, onTick() {}, alarms: [] };
  const tick = twin.tick.bind(twin);
  twin.tick = () => {
    main.onTick();
    if (main.isRunning) counters[HEARTBEATS] += 1;
    return tick();
  };
  const controller = new Controller(twin, { site, robot, counters, status: status.memory }, PATIENCE);
  controller.watch(true, (alarm) => main.alarms.push(alarm));
  await controller.observe(0.5);
  const mirror = new StateMirror(site);
  let serial = 0;
  const dispatch = (action) => {
    const {
      snapshot: readings,
      readings: { now },
    } = status.read();
    const state = { version: 0, robot: robot.id, abilities: twin.abilities, readings, cartons: [], occupied: [] };
    const { terms } = new Authority(site).authorize({ state, identity: OPERATOR, action, now }).permit;
    return { serial: ++serial, terms, state: mirror.pack(state), alarms: 0 };
  };
  return { twin, controller, counters, main, dispatch, drive: vi.spyOn(twin, 'drive') };
}

describe('a permit on its way to the control thread', () => {
  it('is driven once, and refused when it comes again', async () => {
    const { controller, dispatch, drive } = await controlled();
    const permit = dispatch({ type: 'jog', speed: 0.02, turnRate: 0, duration: 0.5 });
    expect(await controller.execute(permit)).toMatchObject({ status: 'completed' });
    drive.mockClear();
    expect(await controller.execute(permit)).toMatchObject({ status: 'refused', cause: 'spent' });
    expect(drive).not.toHaveBeenCalled();
  });

  it('never begins if a stop overtakes it, and the next one does', async () => {
    const { controller, counters, dispatch, drive } = await controlled();
    const permit = dispatch(JOG);
    counters[STOPS] += 1;
    expect(await controller.execute(permit)).toMatchObject({ status: 'refused', endedBy: 'request', track: [] });
    expect(drive).not.toHaveBeenCalled();
    controller.stop('a test');
    expect(await controller.execute(dispatch(JOG))).toMatchObject({ status: 'completed' });
  });

  it('is refused if it arrives too late', async () => {
    const { controller, dispatch } = await controlled();
    const permit = dispatch(JOG);
    await controller.observe(permit.terms.startBy - permit.terms.issuedAt + 0.1);
    expect(await controller.execute(permit)).toMatchObject({ status: 'refused', cause: 'late' });
  });

  it('is refused if it crosses an alarm', async () => {
    const { controller, twin, main, dispatch } = await controlled();
    const permit = dispatch(JOG);
    main.onTick = () => main.alarms.length === 0 && twin.drive(0.3, 0);
    await controller.observe(1.5);
    expect(main.alarms[0]).toMatchObject({ kind: 'stray' });
    expect(await controller.execute(permit)).toMatchObject({ status: 'refused', cause: 'state' });
  });
});

describe('an action in the control thread', () => {
  it('sends no command once the stop counter has risen, though the message is still to come', async () => {
    const { controller, counters, main, dispatch, drive } = await controlled();
    let ticks = 0;
    main.onTick = () => {
      ticks += 1;
      if (ticks === 20) counters[STOPS] += 1;
      if (ticks === 25) controller.stop('a test');
    };
    expect(await controller.execute(dispatch(JOG))).toMatchObject({ status: 'stopped', detail: 'a test' });
    expect(drive).toHaveBeenCalledTimes(20);
  });

  it('ends when the main thread hangs', async () => {
    const { controller, twin, main, dispatch } = await controlled();
    const permit = dispatch(JOG);
    const hangsAt = permit.terms.issuedAt + 1;
    main.onTick = () => {
      main.isRunning = twin.read().now < hangsAt;
    };
    const effect = await controller.execute(permit);
    expect(effect).toMatchObject({ status: 'stopped', detail: expect.stringContaining('main thread stalled') });
    expect(effect.interruptedAt - hangsAt).toBeGreaterThan(PATIENCE);
    expect(effect.interruptedAt - hangsAt).toBeLessThan(PATIENCE + 0.13);
    expect(twin.truth().speed).toBe(0);
  });
});
