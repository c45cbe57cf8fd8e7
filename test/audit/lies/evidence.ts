import { after, ann, set, sue } from '../support.ts';

export const EVIDENCE_LIES = [
  [
    'authority.readback',
    'a check that is not what was seen',
    'script',
    ({ nth }) => {
      nth('readback').checks[1].observed += 0.001;
      return nth('readback');
    },
  ],
  [
    'authority.unsupported',
    'a failure called verified',
    'dead',
    ({ records }) =>
      set(
        records.find(({ outcome }) => outcome === 'failed'),
        { outcome: 'verified' },
      ),
  ],
  [
    'authority.unsupported',
    'a denial called verified',
    'script',
    ({ nth }) => set(nth('outcome'), { outcome: 'verified' }),
  ],
  [
    'authority.unsupported',
    'an action that ran, called refused',
    'latch',
    ({ nth }) => set(nth('outcome'), { outcome: 'refused' }),
  ],
  [
    'authority.unsupported',
    'a place that the camera did not see, with no checks',
    'task',
    ({ nth }) => {
      nth('observation', -1).cartons = [];
      nth('readback', -1).checks = [];
      return nth('outcome', -1);
    },
  ],
  [
    'authority.unsupported',
    'a verified on stale readings',
    'robot',
    ({ nth }) => {
      nth('observation', -1).readings.base.at -= 1;
      nth('readback', -1).checks = [];
      return nth('outcome', -1);
    },
  ],
  [
    'authority.unsupported',
    'a failed task called verified',
    'dead',
    ({ nth }) => set(nth('result'), { outcome: 'verified', evidence: nth('proposal', -1).seq }),
  ],
  [
    'authority.unsupported',
    'a verified task for another bay',
    'task',
    ({ nth }) => set(nth('intent'), { bay: 'bay-2' }) && nth('result'),
  ],
  [
    'authority.unsupported',
    'a task with the wrong evidence',
    'task',
    ({ nth }) => set(nth('result'), { evidence: nth('proposal').seq }),
  ],
  [
    'authority.recovery',
    'a restart that leaves an action open',
    'restarted',
    ({ nth, remove }) => {
      remove(nth('outcome'));
      return nth('proposal', 1);
    },
  ],
  [
    'authority.recovery',
    'a guess at what a crash cut short',
    'restarted',
    ({ nth, remove, insertAfter }) => {
      const outcome = set(nth('outcome'), { outcome: 'failed', readback: undefined });
      remove(outcome);
      insertAfter(nth('run', 1), outcome);
      return outcome;
    },
  ],
  ['authority.format', 'a verdict that is none', 'script', ({ nth }) => set(nth('decision'), { verdict: 'maybe' })],
  ['authority.format', 'a record of no known type', 'script', ({ nth }) => set(nth('twin'), { type: 'wish' })],
  [
    'authority.reference',
    'a decision on an old proposal',
    'latch',
    ({ nth }) => set(nth('decision', 1), { proposal: nth('proposal').seq }),
  ],
  [
    'authority.reference',
    'a second decision after a denial',
    'script',
    ({ nth, insertAfter }) => {
      insertAfter(nth('decision'), { ...nth('decision') });
      return nth('decision', 1);
    },
  ],
  [
    'authority.reference',
    'a readback of an old look',
    'latch',
    ({ nth }) => set(nth('readback', 1), { observation: nth('readback').observation }),
  ],
  [
    'authority.reference',
    'an outcome with the readback of another',
    'latch',
    ({ nth }) => set(nth('outcome', 1), { readback: nth('readback').seq }),
  ],
  [
    'authority.reference',
    'a proposal in the name of another',
    'task',
    ({ nth }) => set(nth('proposal'), { identity: sue }),
  ],
  [
    'authority.reference',
    'a context that is no observation',
    'task',
    ({ nth }) => set(nth('context'), { observation: 0 }),
  ],
  [
    'authority.reference',
    'a second result',
    'task',
    ({ nth, insertAfter }) => {
      insertAfter(nth('result'), { ...nth('result'), outcome: 'failed' });
      return nth('result', 1);
    },
  ],
  [
    'authority.reference',
    'a record after the close',
    'latch',
    ({ records, nth }) => records.push({ ...nth('reset') }) && records.at(-1),
  ],
  [
    'custody.appeared',
    'a load without a pick',
    'latch',
    ({ nth }) => set(nth('observation', -1), { load: { id: 'C-1', size: [0.4, 0.3], grasp: [0.2, 0, 0] } }),
  ],
  [
    'custody.vanished',
    'a load that is gone after a restart',
    'restarted',
    ({ records, nth }) => set(after(records, nth('run', 1), 'observation'), { load: undefined }),
  ],
  [
    'custody.vanished',
    'a place that sets nothing down',
    'script',
    ({ records }) =>
      set(
        records.find(({ setDown }) => setDown),
        { setDown: undefined },
      ),
  ],
  [
    'custody.misplaced',
    'a carton set down elsewhere',
    'script',
    ({ records }) => {
      const observation = records.find(({ setDown }) => setDown);
      observation.setDown.pose[0] += 1;
      return observation;
    },
  ],
  [
    'custody.duplicate',
    'a carton stocked twice',
    'script',
    ({ nth, insertAfter }) => {
      insertAfter(nth('stocked'), { ...nth('stocked') });
      return nth('stocked', 1);
    },
  ],
  [
    'custody.collected',
    'a collection from where the carton was not',
    'script',
    ({ nth }) => set(nth('collected'), { carton: 'C-2' }),
  ],
  [
    'custody.collected',
    'a collection off the deck',
    'restarted',
    ({ nth, insertAfter }) => {
      insertAfter(nth('outcome', -1), { type: 'collected', by: ann, carton: 'C-1', bay: 'bay-1' });
      return nth('collected');
    },
  ],
  [
    'custody.unknown',
    'a carton collected twice',
    'script',
    ({ nth, insertAfter }) => {
      insertAfter(nth('collected'), { ...nth('collected') });
      return nth('collected', 1);
    },
  ],
  [
    'custody.unknown',
    'a reconcile of no carton',
    'script',
    ({ nth }) => set(nth('collected'), { type: 'reconcile', carton: 'C-9' }),
  ],
];
