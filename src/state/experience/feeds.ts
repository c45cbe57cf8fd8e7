import { distance, intoFrame, length, poseFromFrame } from '../../../safety/geometry/plane.ts';
import { soundPose } from '../../../safety/localization/doubt.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import type { RecordOf } from '../../log/records/record.ts';
import { sightError, weightOf } from '../cartons.ts';
import type { Scene } from '../grounding/scene.ts';
import type { Source, Trust } from './trust.ts';

const SITE_FILE: Source = { kind: 'feed', name: 'the site file' };

/** A carton is where it was said to be if its centre is this near, in metres. People do not measure. */
const ROUGHLY = 0.25;
/** A mass is right if the weight is this near to it. */
const WEIGHT = { newtons: 3, share: 0.2 } as const;
/** From this near, and this nearly straight ahead, the camera would not have missed a carton. */
const PLAIN_VIEW = { range: 1.5, aside: 0.3 } as const;
/** A sighting from farther off settles nothing. */
const JUDGED_WITHIN = 3;

/** Who said what of one carton, and which of it has been settled. */
interface Entry {
  place: Source;
  mass: Source;
  isLocated: boolean;
  isWeighed: boolean;
  isChecked: boolean;
}

const entryBy = (feed: Source): Entry => ({
  place: feed,
  mass: feed,
  isLocated: false,
  isWeighed: false,
  isChecked: false,
});

/** Holds what the inventory's feeds said of each carton against the first readings of it. Each claim counts once. */
export class Feeds {
  readonly #trust: Trust;
  /** A carton without an entry is as the site file has it, and untested. */
  readonly #entries = new Map<string, Entry>();
  /** The site file's cartons as the last run had them. */
  #listed: Carton[] | undefined;

  constructor(trust: Trust) {
    this.#trust = trust;
  }

  massTrust(carton: string): number {
    return this.#trust.massTrust(this.#entries.get(carton)?.mass ?? SITE_FILE);
  }

  /** The distrusted feed, if any, on whose word alone this carton would be picked. */
  doubtOn(carton: string): string | undefined {
    const { place, mass, isChecked } = this.#entries.get(carton) ?? entryBy(SITE_FILE);
    return isChecked ? undefined : [place, mass].find((feed) => this.#trust.isLow(feed))?.name;
  }

  /** An entry that was edited in the site file between two runs is a new claim. */
  noteSite(cartons: Carton[]): void {
    const before = this.#listed;
    this.#listed = cartons;
    if (!before || before === cartons) return;
    const texts = new Map(before.map((carton) => [carton.id, JSON.stringify(carton)]));
    for (const carton of cartons) if (texts.get(carton.id) !== JSON.stringify(carton)) this.#entries.delete(carton.id);
  }

  noteByHand(record: RecordOf<'stocked' | 'collected' | 'reconcile'>): void {
    const feed: Source = { kind: 'feed', name: record.by.name };
    if (record.type === 'stocked') this.#entries.set(record.carton.id, entryBy(feed));
    else if (record.type === 'collected' || !record.pose) this.#entries.delete(record.carton);
    else Object.assign(this.#entryOf(record.carton), { place: feed, isLocated: false, isChecked: false });
  }

  /** Unless `mayJudge`, a sighting settles a claim without counting for or against anyone. */
  noteSightings({ seq, readings, cartons }: RecordOf<'observation'>, scene: Scene, mayJudge: boolean): void {
    const base = soundPose(readings);
    if (!base) return;
    for (const seen of cartons) {
      if (this.#entries.get(seen.id)?.isLocated) continue;
      const said = scene.known.cartons.get(seen.id);
      const gap = said ? distance(poseFromFrame(base, seen.pose), said.pose) : 0;
      const isKept = gap <= ROUGHLY + sightError(seen);
      if (said && isKept && length(seen.pose[0], seen.pose[1]) > JUDGED_WITHIN) continue;
      const entry = this.#entryOf(seen.id);
      entry.isLocated = true;
      if (!said || !mayJudge || scene.known.load?.id === seen.id) continue;
      const text = `had ${seen.id} ${gap.toFixed(2)} m from where it was seen`;
      this.#trust.judge(entry.place, { type: 'claims', isKept, record: seq, text, carton: seen.id }, scene);
    }
  }

  noteStep({ seq: record, outcome }: RecordOf<'outcome'>, scene: Scene, mayJudge: boolean): void {
    const { permit, effect, readback } = scene.step ?? {};
    const action = permit?.terms.action;
    const said = action && 'target' in action ? scene.known.cartons.get(action.target) : undefined;
    if (!action || !said || !effect || !readback) return;
    const entry = this.#entryOf(said.id);
    const isInView = action.type === 'inspect' ? readback.checks[0]?.observed : undefined;
    entry.isChecked ||= isInView === true || effect.touch?.felt === true;
    const claim = { type: 'claims', record, carton: said.id } as const;

    if (isInView === false && mayJudge && !entry.isLocated && isInPlainView(said.pose, scene)) {
      entry.isLocated = true;
      this.#trust.judge(entry.place, { ...claim, isKept: false, text: `had ${said.id} where it was not found` }, scene);
    }
    // Only a load that camera and encoders both vouch for is surely this carton, and surely aloft.
    if (action.type !== 'pick' || outcome !== 'verified') return;
    const force = effect.touch?.force;
    entry.isLocated = true;
    if (entry.isWeighed || said.mass === undefined || force === undefined) return;
    entry.isWeighed = true;
    const isKept = Math.abs(force - weightOf(said.mass)) <= WEIGHT.newtons + WEIGHT.share * weightOf(said.mass);
    this.#trust.count(entry.mass, 'masses', isKept);
    this.#trust.judge(
      entry.mass,
      { ...claim, isKept, text: `gave a mass for ${said.id} that a lift did not bear out` },
      scene,
    );
  }

  #entryOf(carton: string): Entry {
    const entry = this.#entries.get(carton) ?? entryBy(SITE_FILE);
    this.#entries.set(carton, entry);
    return entry;
  }
}

/** Someone, or something, in front of the camera says nothing about the carton. */
function isInPlainView(place: Pose, { known: { observation } }: Scene): boolean {
  const base = observation && soundPose(observation.readings);
  if (!base) return false;
  const [ahead, aside] = intoFrame(base)(place);
  const isCovered =
    observation.people.some((person) => distance(person, place) < PLAIN_VIEW.range) ||
    observation.cartons.some(({ pose: [x, y] }) => x > 0 && x < ahead && Math.abs(y) < PLAIN_VIEW.aside) ||
    observation.occupied.length > 0;
  return ahead > 0 && ahead < PLAIN_VIEW.range && Math.abs(aside) < PLAIN_VIEW.aside && !isCovered;
}
