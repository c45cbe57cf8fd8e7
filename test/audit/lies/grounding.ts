import { set } from '../support.ts';

const probeEffect = ({ records }) => records.find(({ type, touch }) => type === 'effect' && touch);

export const GROUNDING_LIES = [
  [
    'grounding.unmotivated',
    'a probe that differs from its choice',
    'task',
    ({ nth, records }) => {
      nth('choice').action.maxForce -= 1;
      return records.find(({ type, action }) => type === 'proposal' && action.type === 'probe');
    },
  ],
  ['grounding.no-effect', 'an arm seen at another carton', 'task', (log) => set(probeEffect(log), { reached: 'C-9' })],
  [
    'grounding.unspecific',
    'a reading from before its probe',
    'task',
    (log) => {
      probeEffect(log).touch.at = 0;
      return probeEffect(log);
    },
  ],
  [
    'grounding.unspecific',
    'a belief that names no reading',
    'task',
    ({ nth }) => set(nth('belief'), { effect: nth('effect').seq }),
  ],
  [
    'grounding.unused',
    'a belief that stays as it was',
    'task',
    ({ nth }) => set(nth('belief'), { after: nth('belief').before }),
  ],
  [
    'grounding.unused',
    'a belief that takes in the opposite reading',
    'task',
    ({ nth }) => set(nth('belief'), { reading: { ...nth('belief').reading, result: 'stayed' } }),
  ],
  [
    'grounding.unused',
    "a reading credited to another carton's belief",
    'task',
    ({ nth }) => set(nth('belief'), { carton: 'C-9' }),
  ],
  [
    'grounding.unused',
    'a choice that rests on no belief',
    'task',
    ({ nth }) => set(nth('choice', 1), { belief: undefined }),
  ],
];
