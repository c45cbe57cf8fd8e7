import { after, set, viewer } from '../support.ts';

export const DECISION_LIES = [
  [
    'authority.verdict',
    'a denial turned into an allow',
    'script',
    ({ nth }) => set(nth('decision'), { verdict: 'allow', violations: [] }),
  ],
  [
    'authority.verdict',
    'an allow turned into a denial',
    'latch',
    ({ nth }) => set(nth('decision'), { verdict: 'deny' }),
  ],
  [
    'authority.verdict',
    'a denial under another rule',
    'script',
    ({ nth }) => {
      nth('decision').violations[0].rule = 'zone.keepout';
      return nth('decision');
    },
  ],
  [
    'authority.verdict',
    'a faster action than the one judged',
    'script',
    ({ nth }) => {
      nth('proposal', 2).action.speed = 3;
      return nth('decision', 2);
    },
  ],
  [
    'authority.verdict',
    'a viewer who drives',
    'latch',
    ({ nth }) => {
      nth('proposal').identity = viewer;
      return nth('decision');
    },
  ],
  [
    'authority.verdict',
    'a drive through an obstacle',
    'script',
    ({ nth, editSite }) => {
      editSite(nth('run'), (site) =>
        site.obstacles.push({
          id: 'post',
          polygon: [
            [1.4, 2.5],
            [1.6, 2.5],
            [1.5, 2.6],
          ],
        }),
      );
      return nth('decision', 2);
    },
  ],
  [
    'authority.version',
    'a verdict under other rules',
    'script',
    ({ nth }) => {
      nth('run').authority = 0;
      return set(nth('decision'), { verdict: 'allow', violations: [] });
    },
  ],
  ['authority.state', 'a decision in another state', 'latch', ({ nth }) => set(nth('decision'), { stateVersion: 0 })],
  [
    'authority.prediction',
    'a prediction made to fit',
    'latch',
    ({ nth }) => set(nth('proposal'), { prediction: { robot: [0, 0, 0] } }),
  ],
  [
    'authority.terms',
    'a wider permit',
    'script',
    ({ nth }) => {
      nth('permit').terms.stroke.forces.lift = 500;
      return nth('permit');
    },
  ],
  [
    'authority.terms',
    'a permit for another action, under other rules',
    'latch',
    ({ nth }) => {
      nth('run').authority = 0;
      nth('permit').terms.action.duration = 9;
      return nth('permit');
    },
  ],
  [
    'authority.readings',
    'a decision on other readings than the look',
    'latch',
    ({ nth }) => {
      nth('decision').readings.camera.inView = [];
      return nth('decision');
    },
  ],
  [
    'authority.readings',
    "a real robot's pose that leaps for one decision",
    'robot',
    ({ nth }) => {
      nth('decision').readings.base.pose[0] -= 0.5;
      return nth('decision');
    },
  ],
  [
    'authority.readings',
    'an action that began elsewhere',
    'robot',
    ({ nth }) => {
      nth('effect').track[0][2] += 0.3;
      return nth('effect');
    },
  ],
  ['authority.readings', 'a decision dated before its look', 'robot', ({ nth }) => set(nth('decision'), { now: 0.1 })],
  [
    'authority.readings',
    'motion after a restart, without a look',
    'restarted',
    ({ records, nth, remove }) => {
      remove(after(records, nth('run', 1), 'observation'));
      return nth('decision', 1);
    },
  ],
  [
    'authority.approval',
    'an approval after a decline',
    'approved',
    ({ nth, insertAfter }) => {
      insertAfter(nth('decision'), { type: 'decline', proposal: nth('proposal').seq, reason: 'no' });
      return nth('approval');
    },
  ],
  [
    'authority.approval',
    'an approval by the proposer',
    'approved',
    ({ nth }) => {
      nth('approval').by.name = 'Ann';
      return nth('decision', 1);
    },
  ],
  [
    'authority.approval',
    'an approval by someone unproved',
    'approved',
    ({ nth }) => {
      delete nth('approval').by.authenticated;
      return nth('decision', 1);
    },
  ],
  [
    'authority.approval',
    'an approval that has expired',
    'approved',
    ({ nth }) => {
      nth('approval').at = -100;
      return nth('decision', 1);
    },
  ],
  [
    'authority.approval',
    'an approval of more than was asked',
    'approved',
    ({ nth }) => set(nth('approval'), { covers: ['jog', 'cage'] }),
  ],
  [
    'authority.approval',
    'an approval used twice',
    'approved',
    ({ nth, remove }) => {
      remove(nth('approval', 1));
      return set(nth('decision', 3), { approval: nth('approval').seq });
    },
  ],
  [
    'authority.approval',
    'an allow with no approval',
    'approved',
    ({ nth, remove }) => {
      remove(nth('approval'));
      return set(nth('decision', 1), { approval: undefined });
    },
  ],
];
