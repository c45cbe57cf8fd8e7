import seedrandom from 'seedrandom';
import { InputError } from '../../adapters/input-error.ts';
import { scratchDir } from '../support/files.ts';
import { ACTIONS, ann, inSeconds, session, sue, tiny, viewer } from './support.ts';

const SENSORS = ['base', 'arm', 'force', 'scan', 'camera', 'people'];

/** A few runs of the twin in one log, with actions, stops, faults and mishaps that the seed picks. `watch` gets each bridge. */
export async function randomShift(seed, runs = 2, steps = 6, watch = () => {}) {
  const random = seedrandom(String(seed));
  const oneOf = (items) => items[Math.floor(random() * items.length)];
  const within = (low, high) => low + random() * (high - low);
  const seconds = () => oneOf([0.3, 1, 3, 12]);
  const anEvent = () =>
    oneOf([
      { type: 'bolt', carton: 'C-1', bolted: random() < 0.7 },
      { type: 'glitch', sensor: oneOf(SENSORS), kind: oneOf(['stale', 'missing', 'nan']), seconds: seconds() },
      { type: 'poseJump', offset: [within(-0.3, 0.3), within(-0.3, 0.3), within(-0.1, 0.1)], seconds: seconds() },
      { type: 'veer', turnRate: within(-2, 2), seconds: seconds() },
      {
        type: 'drop',
        id: 'box',
        polygon: [
          [1.3, 2.6],
          [1.7, 2.6],
          [1.5, 2.8],
        ],
        seconds: seconds(),
      },
    ]);
  const anAction = () =>
    oneOf([
      ...Object.values(ACTIONS),
      ACTIONS.pick,
      { type: 'retract' },
      { type: 'stop' },
      { type: 'inspect', target: 'C-1' },
      { type: 'probe', target: 'C-1', kind: oneOf(['tap', 'lift']), distance: 0.002, maxForce: 35 },
      { type: 'selfCheck', subject: oneOf(['arm', 'link', 'sensors']) },
      { type: 'jog', speed: within(-0.4, 0.2), turnRate: within(-0.6, 0.6), duration: within(0.3, 2) },
      { type: 'navigate', path: [[within(0.7, 1.6), within(0.7, 2.8)]], speed: within(0.2, 1.2), heading: 0 },
      'dance',
    ]);
  // The bridge turns away what makes no sense in the state that chance has led to.
  const ifPossible = async (act) => {
    try {
      await act();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  };

  const log = scratchDir();
  const people =
    random() < 0.3
      ? [
          {
            id: 'walker',
            route: [
              [0.4, 4.5],
              [0.4, 0.5],
            ],
          },
        ]
      : [];
  const site = tiny({ twin: { people }, policy: { approval: { speedAbove: 0.9 }, monitor: { maxHold: 2 } } });
  for (let run = 0; run < runs; run++) {
    const work = async (bridge, propose) => {
      watch(bridge);
      const { twin } = bridge;
      const meddle = () =>
        oneOf([
          () => twin.happen({ at: 0, ...anEvent() }, ann),
          () => twin.happen({ at: 0, ...anEvent() }, ann),
          () => twin.switchFault(oneOf(['dead-actuator', 'echo-state', null, null]), ann),
          () => bridge.stop(),
          () => bridge.emergencyStop(viewer),
        ])();
      for (let step = 0; step < steps; step++) {
        if (random() < 0.4) inSeconds(bridge, oneOf([0, within(0, 1), within(0, 8)]), () => ifPossible(meddle));
        if (random() < 0.7) await bridge.reset(ann);
        const roll = random();
        if (roll < 0.1) await ifPossible(() => bridge.run('move C-1 to bay 1', ann));
        else if (roll < 0.15)
          await ifPossible(() => bridge.reconcile({ carton: 'C-1', pose: [3.5, within(1, 4), 0] }, ann));
        else if (roll < 0.2) await ifPossible(() => bridge.stock({ id: 'C-2', pose: [4.4, 0.6, 0] }, ann, { mass: 9 }));
        else if (roll < 0.25) await ifPossible(meddle);
        else await propose(anAction(), oneOf([ann, ann, ann, viewer, { name: 'bot', role: 'planner' }]));
      }
    };
    const fault = oneOf([undefined, undefined, undefined, 'dead-actuator', 'echo-state']);
    await session(work, { log, site, seed: run + 1, fault, approver: async () => oneOf([sue, sue, ann, undefined]) });
  }
  return log;
}
