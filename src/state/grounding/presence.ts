import type { CartonBelief } from '../../../adapters/ports/beliefs.ts';
import { distance, intoFrame, poseFromFrame } from '../../../safety/geometry/plane.ts';
import { soundPose } from '../../../safety/localization/doubt.ts';
import { cartonGap } from '../../../safety/plan/stroke.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { sightError } from '../cartons.ts';
import { tidy } from './feedback.ts';
import { Permanence, type Upset } from './permanence.ts';
import { cartonSubject, type Scene } from './scene.ts';

type Source = CartonBelief['observed']['source'];

const HALF_LIFE = 3600;
const HEARSAY = 0.9;
/** A carton counts as looked for if it should have stood this near, and this straight ahead, with nobody beside it. */
const PLAIN_VIEW = { ahead: 2.5, slope: 0.5, people: 1.5 } as const;

const UPSET_WORDS: Record<Upset['kind'], string> = {
  gone: 'is not where it was believed to be',
  back: 'has been found again',
  moved: 'stands elsewhere than was believed',
  new: 'was seen, and is in no inventory',
};

/** Where each carton was last heard of, and how far that is still believed. */
export class Presence {
  readonly #things = new Permanence<Pose, Source>(HALF_LIFE);
  readonly #scene: Scene;

  constructor(scene: Scene) {
    this.#scene = scene;
  }

  /** The last heard of last. */
  ids(): string[] {
    return this.#things.ids();
  }

  of(carton: Carton): Pick<CartonBelief, 'observed' | 'presence'> {
    const { now } = this.#scene;
    const things = this.#things.whereabouts(carton.id, now) ? this.#things : new Permanence<Pose, Source>(HALF_LIFE);
    listed(things, carton);
    const { observed, confidence } = things.whereabouts(carton.id, now) as NonNullable<
      ReturnType<typeof things.whereabouts>
    >;
    const secondsAgo = tidy(now - observed.at);
    return { observed: { source: observed.source, pose: observed.place, secondsAgo }, presence: tidy(confidence) };
  }

  apply(record: LogRecord): void {
    const at = this.#scene.now;
    if (record.type === 'observation') this.#look(record);
    else if (record.type === 'readback') this.#search();
    else if (record.type === 'stocked')
      this.#things.told(record.carton.id, { place: record.carton.pose, source: 'person', at }, HEARSAY);
    else if (record.type === 'reconcile' && record.pose)
      this.#things.told(record.carton, { place: record.pose, source: 'person', at }, HEARSAY);
    else if (record.type === 'collected' || record.type === 'reconcile') this.#things.forget(record.carton);
  }

  #look({ seq, cartons, readings, load }: RecordOf<'observation'>): void {
    const base = soundPose(readings);
    const { known, now } = this.#scene;
    if (!base) return;
    for (const seen of cartons) {
      const observed = { place: poseFromFrame(base, seen.pose), source: 'camera', at: now } as const;
      const believed = known.cartons.get(seen.id);
      if (believed) listed(this.#things, believed);
      const isCarried = seen.id === load?.id || seen.id === known.load?.id;
      const isElsewhere =
        !isCarried && believed !== undefined && cartonGap(observed.place, believed) > 2 * sightError(seen);
      this.#note(seq, seen.id, this.#things.saw(seen.id, observed, isElsewhere));
    }
  }

  /** Only an inspection counts as a search. In passing, too much may be in the way. */
  #search(): void {
    const { known, step, now } = this.#scene;
    const action = step?.permit?.terms.action;
    const carton = action?.type === 'inspect' ? known.cartons.get(action.target) : undefined;
    const base = soundPose(known.observation?.readings ?? {});
    if (!carton || !base || !step?.readback || step.readback.checks[0]?.observed !== false) return;
    const [ahead, aside] = intoFrame(base)(carton.pose);
    const isCovered = known.observation?.people.some((person) => distance(person, carton.pose) < PLAIN_VIEW.people);
    if (isCovered || ahead > PLAIN_VIEW.ahead || Math.abs(aside) > PLAIN_VIEW.slope * ahead) return;
    listed(this.#things, carton);
    this.#note(step.readback.seq, carton.id, this.#things.missed(carton.id, now));
  }

  #note(record: number, id: string, upset: Upset | undefined): void {
    if (!upset) return;
    const { events, memories } = this.#scene;
    const event = { record, subject: cartonSubject(id), text: `${id} ${UPSET_WORDS[upset.kind]}` };
    events.add({ ...event, kind: 'sighting', importance: tidy(upset.confidence), isSurprise: true });
    if (upset.kind === 'gone') memories.support({ ...event, claim: 'missing', importance: 0.8 });
    if (upset.kind === 'back') memories.contradict({ ...event, claim: 'found', importance: 0.8 });
  }
}

/** Until something else is heard of a carton, the inventory has the word, as of the log's start. */
function listed(things: Permanence<Pose, Source>, { id, pose }: Carton): void {
  if (!things.whereabouts(id, 0)) things.told(id, { place: pose, source: 'inventory', at: 0 }, HEARSAY);
}
