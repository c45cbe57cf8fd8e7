import { ann, set, viewer } from '../support.ts';

export const MOTION_LIES = [
  [
    'authority.unpermitted',
    'an effect without a permit',
    'latch',
    ({ nth, remove }) => {
      remove(nth('permit'));
      return set(nth('effect'), { permit: nth('decision').seq });
    },
  ],
  [
    'authority.unpermitted',
    'a permit after a denial',
    'script',
    ({ nth, insertAfter }) => {
      const { seq, proposal } = nth('decision');
      insertAfter(nth('decision'), { ...nth('permit'), seq: undefined, proposal, decision: seq });
      return nth('permit');
    },
  ],
  [
    'authority.unpermitted',
    'a permit in shadow mode',
    'latch',
    ({ nth }) => set(nth('run'), { shadow: true }) && nth('permit'),
  ],
  [
    'authority.motion',
    'a drive that was cut out of the log',
    'latch',
    ({ records, nth, remove }) => {
      remove(...['proposal', 'decision', 'permit', 'effect', 'readback', 'outcome'].map((type) => nth(type)));
      return records.find(({ snapshot }) => snapshot?.robot[0] < 1.4);
    },
  ],
  [
    'authority.motion',
    'an arm that moves during a drive',
    'latch',
    ({ nth }) => {
      nth('twin', -1).snapshot.arm.extension = 0.3;
      return nth('twin', -1);
    },
  ],
  [
    'authority.motion',
    'wheels that turn between actions',
    'robot',
    ({ nth }) => {
      nth('observation', -1).readings.base.speed = 0.4;
      return nth('observation', -1);
    },
  ],
  [
    'authority.reused',
    'a permit used twice',
    'latch',
    ({ nth, insertAfter }) => {
      insertAfter(nth('effect'), { ...nth('effect') });
      return nth('effect', 1);
    },
  ],
  [
    'authority.reused',
    'a permit of the run before',
    'restarted',
    ({ nth }) => set(nth('effect', 1), { permit: nth('permit').seq }),
  ],
  [
    'authority.reused',
    'two permits from one decision',
    'latch',
    ({ nth, insertAfter }) => {
      insertAfter(nth('permit'), { ...nth('permit') });
      return nth('permit', 1);
    },
  ],
  [
    'authority.late',
    'a late start',
    'latch',
    ({ nth }) => set(nth('effect'), { startedAt: nth('permit').terms.startBy + 0.04 }),
  ],
  [
    'authority.late',
    'a late end',
    'latch',
    ({ nth }) => set(nth('effect'), { endedAt: nth('permit').terms.finishBy + 10 }),
  ],
  [
    'authority.latched',
    'motion without a reset',
    'latch',
    ({ nth, remove }) => {
      remove(nth('reset'));
      return nth('permit');
    },
  ],
  [
    'authority.latched',
    'motion that goes on after an emergency stop',
    'robot',
    ({ nth, insertAfter }) => {
      insertAfter(nth('permit'), {
        type: 'latch',
        cause: 'emergency',
        reason: 'stop',
        at: nth('effect').startedAt + 0.5,
      });
      return nth('effect');
    },
  ],
  [
    'authority.latched',
    'motion after a lost link, with no latch',
    'robot',
    ({ nth }) => {
      set(nth('effect'), { status: 'unknown', endedBy: 'link', cause: 'lost' });
      return nth('permit', 1);
    },
  ],
  ['authority.identity', 'a reset by a viewer', 'latch', ({ nth }) => set(nth('reset'), { by: viewer })],
  [
    'authority.identity',
    'a reset by the operator of another robot',
    'latch',
    ({ nth }) => set(nth('reset'), { by: { ...ann, robots: ['other'] } }),
  ],
  [
    'authority.identity',
    'a collection by a planner',
    'script',
    ({ nth }) => set(nth('collected'), { by: { name: 'bot', role: 'planner' } }),
  ],
  [
    'authority.speed',
    'a peak speed past the permit',
    'latch',
    ({ nth }) => set(nth('effect').peak, { speed: 0.23 }) && nth('effect'),
  ],
  [
    'authority.speed',
    'a turn on a leg that is too fast',
    'script',
    ({ nth }) => {
      nth('effect', 1).legPeaks[0][2] = 1.2;
      return nth('effect', 1);
    },
  ],
  [
    'authority.speed',
    'an excess in an action that the monitor ended for another cause',
    'latch',
    ({ nth }) => {
      nth('effect').peak.speed = 1;
      return set(nth('effect'), { status: 'stopped', endedBy: 'monitor', cause: 'person' });
    },
  ],
  ...['push', 'lift', 'grip'].map((force) => [
    'authority.force',
    `a ${force} force past the permit`,
    'script',
    ({ nth }) => {
      nth('effect').peak[force] = 1.03 * nth('permit').terms.stroke.forces[force] + 2.6;
      return nth('effect');
    },
  ]),
  [
    'authority.corridor',
    'a track off the permitted path',
    'script',
    ({ nth }) => {
      nth('effect', 1).track.at(-4)[1] += 0.3;
      return nth('effect', 1);
    },
  ],
];
