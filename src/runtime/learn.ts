import type { Observation } from '../log/records/observation.ts';
import type { RecordOf } from '../log/records/record.ts';
import { BELIEF_MODEL } from '../state/grounding/posterior.ts';
import { readingOf } from '../state/grounding/reading.ts';
import type { Loop } from './loop.ts';

/** Takes an action's reading, if it gave one, into the beliefs, and records them before and after. */
export function learnFrom(
  { journal, faultHooks }: Loop,
  { terms }: RecordOf<'permit'>,
  effect: RecordOf<'effect'>,
): void {
  const { robot, observation, grounding } = journal.world;
  const { reading: given } = readingOf({ robot, terms, effect, after: observation as Observation });
  if (!given) return;
  const reading = faultHooks.reading(given);
  const carton = 'target' in terms.action ? terms.action.target : grounding.scene.task?.carton;
  journal.record({
    type: 'belief',
    model: BELIEF_MODEL,
    effect: effect.seq,
    ...(carton !== undefined && { carton }),
    ...(reading && { reading }),
    before: grounding.beliefs.stance(carton),
    after: grounding.beliefs.stance(carton, reading),
  });
}
