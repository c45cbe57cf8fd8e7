import type { CartonBelief, ExperienceEvent, Memory } from '../../../adapters/ports/beliefs.ts';
import type { GroundingView } from '../../../adapters/ports/grounding.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import { describeArm, diagnosis } from './diagnosis.ts';
import { tidy } from './feedback.ts';
import type { Grounding } from './grounding.ts';
import { posteriorOf } from './posterior.ts';
import { worthwhileProbes } from './probes.ts';
import { cartonSubject } from './scene.ts';

/** What of the inventory may be seen. A `PermittedView` is one. */
export interface Sight {
  isWhole: boolean;
  showsPriors: boolean;
  shows(id: string): boolean;
  cartons(cartons: readonly Carton[]): Carton[];
  redact<T>(value: T): T;
}

export interface Focus {
  /** Comes first. */
  carton?: string;
  /** How many cartons to describe. */
  most?: number;
}

/** A carton that is less likely than this to move is probed first, whatever others did. */
const LIKELY = 0.85;
const MAX = { cartons: 50, probes: 3, memories: 50 } as const;
const ALL: Sight = {
  isWhole: true,
  showsPriors: true,
  shows: () => true,
  cartons: (cartons) => [...cartons],
  redact: (value) => value,
};

function beliefOn({ beliefs, presence, scene, peers }: Grounding, carton: Carton): CartonBelief {
  const { id } = carton;
  const [prior, evidence] = [beliefs.priorOn(carton), [...beliefs.evidenceOn(id)]];
  const stance = posteriorOf(prior, evidence).stance(beliefs.armWorks);
  const isKnownFixed = beliefs.isKnownFixed(id);
  const isRoutine =
    evidence.length === 0 &&
    prior.mass !== undefined &&
    prior.movable >= LIKELY &&
    beliefs.lessons.isRoutine(
      carton.color,
      peers().map((each) => each.beliefs.lessons),
    );
  const belief = {
    id,
    ...presence.of(carton),
    ...stance,
    prior,
    evidence,
    isKnownFixed,
    ...(isRoutine && { isRoutine }),
  };
  const probes = worthwhileProbes(belief, { policy: scene.known.site.policy, armWorks: beliefs.armWorks })
    .slice(0, MAX.probes)
    .map(({ action, gain, cost, why }) => ({ action, gain, cost, why }));
  return {
    ...belief,
    summary: belief.presence < 0.5 ? `${id} was not found where it was believed to be` : diagnosis(belief),
    probes,
  };
}

function* candidates({ beliefs, presence, scene }: Grounding, first: string | undefined): Generator<string> {
  if (first !== undefined) yield first;
  yield* beliefs.ids().reverse();
  yield* presence.ids().reverse();
  yield* scene.known.cartons.keys();
}

function cartonsInFocus(grounding: Grounding, sight: Sight, { carton, most = MAX.cartons }: Focus): Carton[] {
  const chosen = new Set<Carton>();
  for (const id of candidates(grounding, carton)) {
    const known = grounding.scene.known.cartons.get(id);
    if (known && sight.shows(id)) chosen.add(known);
    if (chosen.size >= most) break;
  }
  return sight.cartons([...chosen]);
}

/** A copy of what the picker has learned. What is withheld neither shows in it nor informs its beliefs. */
export function groundingView(grounding: Grounding, sight: Sight = ALL, focus: Focus = {}): GroundingView {
  const { beliefs, experience, scene } = grounding;
  const about = cartonSubject('');
  const isShown = ({ subject }: Memory | ExperienceEvent): boolean =>
    !subject.startsWith(about) || sight.shows(subject.slice(about.length));
  // A probe's importance and a diagnosis's figures come from the whole prior.
  const isTold = (event: ExperienceEvent): boolean =>
    isShown(event) &&
    (sight.showsPriors || (event.kind !== 'probe' && event.kind !== 'action') || !event.subject.startsWith(about));
  const plain = ({ replaces, ...memory }: Memory): Memory =>
    sight.showsPriors || !memory.subject.startsWith(about)
      ? { ...memory, ...(replaces && { replaces }) }
      : { ...memory, text: `${memory.subject.slice(about.length)}: ${memory.claim}` };
  const { armWorks, lessons } = beliefs;
  return structuredClone({
    cartons: cartonsInFocus(grounding, sight, focus).map((carton) => beliefOn(grounding, carton)),
    self: { armWorks: tidy(armWorks), misread: tidy(lessons.misread), summary: describeArm(armWorks) },
    ...sight.redact({
      memories: scene.memories.ranked().filter(isShown).slice(0, MAX.memories).map(plain),
      events: scene.events.latest().filter(isTold),
      surprises: scene.events.surprises().filter(isTold),
      experience: experience.view((id) => sight.shows(id), sight.isWhole),
    }),
  });
}
