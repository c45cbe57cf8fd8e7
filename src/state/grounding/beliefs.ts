import type { Evidence, Prior, Reading } from '../../../adapters/ports/beliefs.ts';
import { isMove } from '../../../adapters/ports/task.ts';
import { poseFromFrame } from '../../../safety/geometry/plane.ts';
import { soundPose } from '../../../safety/localization/doubt.ts';
import { cartonGap } from '../../../safety/plan/stroke.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import type { Stance } from '../../log/records/grounding.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { sightError } from '../cartons.ts';
import { type Entries, refill } from '../saved.ts';
import { ARM, armAfter } from './arm.ts';
import { describeArm, describeReading, diagnosis } from './diagnosis.ts';
import { clamped, tidy } from './feedback.ts';
import { Lessons, type SavedLessons } from './lessons.ts';
import { isContact, posteriorOf, SURE } from './posterior.ts';
import { byInventory, capacityOf, priorOf } from './priors.ts';
import { cartonSubject, type Scene } from './scene.ts';

interface Examined {
  /** As it was at the first reading. Later lessons would count the carton's own readings twice. */
  prior: Prior;
  evidence: Evidence[];
  /** Where it stood at the last reading, and during which order that was. */
  pose: Pose;
  task: number | undefined;
  movable: number;
  hasTaught: boolean;
}

interface Witness {
  id: string;
  color: string | undefined;
  movable: number;
}

const MAX_EVIDENCE = 24;
/** Taps cannot make the picker sure that such a carton moves, since a heavy one may slide too. */
const MOVES_AFTER_ALL = 0.95;
/** A reading is a surprise if it was given less than this chance. */
const UNLIKELY = 0.35;

export interface SavedBeliefs {
  lessons: SavedLessons;
  armWorks: number;
  latest: number | undefined;
  examined: Entries<Examined>;
  witness: Witness | undefined;
  armBeforeTask: number;
}

/** The readings of each carton and of the arm, and the memories that they make. */
export class Beliefs {
  readonly lessons = new Lessons();
  armWorks: number = ARM.atBest;
  /** The last belief record. */
  latest: number | undefined;
  readonly #examined = new Map<string, Examined>();
  /** The last carton to be probed, which a trial may still refer to after it has left. */
  #witness: Witness | undefined;
  #armBeforeTask: number = ARM.atBest;
  readonly #scene: Scene;
  readonly #massTrust: (carton: string) => number;

  constructor(scene: Scene, massTrust: (carton: string) => number) {
    this.#scene = scene;
    this.#massTrust = massTrust;
  }

  /** The cartons of which there is a reading, the last touched last. */
  ids(): string[] {
    return [...this.#examined.keys()];
  }

  evidenceOn(id: string): readonly Evidence[] {
    return this.#examined.get(id)?.evidence ?? [];
  }

  /** Higher force limits void the memory. */
  isKnownFixed(id: string): boolean {
    const { memories, known } = this.#scene;
    const capacity = this.#examined.get(id)?.prior.capacity ?? 0;
    return memories.about(cartonSubject(id))?.claim === 'fixed' && capacityOf(known) <= capacity;
  }

  /** `carton` may have fields withheld, and then they do not inform the prior. */
  priorOn(carton: Pick<Carton, 'id' | 'mass' | 'color'>): Prior {
    const { known, task } = this.#scene;
    const capacity = capacityOf(known);
    const kept = this.#examined.get(carton.id)?.prior;
    const isWhole = carton.color === known.cartons.get(carton.id)?.color && carton.mass === kept?.mass;
    if (kept && isWhole && kept.capacity === capacity) return kept;
    const trial = task?.carton === carton.id ? task.trial : undefined;
    const prior = priorOf(
      carton,
      { massTrust: this.#massTrust(carton.id), capacity },
      this.lessons,
      trial?.priorWithin,
    );
    const witness = this.#witness;
    const isAlike = witness && witness.id === trial?.like && carton.color && witness.color === carton.color;
    return isAlike ? { ...prior, movable: clamped(witness.movable, 1 - SURE, SURE) } : prior;
  }

  /** The belief as it stands or, given a reading, as it would stand with that taken in. */
  stance(id: string | undefined, reading?: Reading): Stance {
    const carton = this.#scene.known.cartons.get(id ?? '') ?? { id: '' };
    const evidence = reading ? this.#with(carton.id, reading, 0) : this.evidenceOn(carton.id);
    const armWorks = reading ? armAfter(this.armWorks, reading) : this.armWorks;
    return posteriorOf(this.priorOn(carton), evidence).stance(armWorks);
  }

  apply(record: LogRecord): void {
    switch (record.type) {
      case 'belief':
        this.latest = record.seq;
        if (record.reading) this.#take(record, record.reading);
        break;
      case 'intent':
        this.armWorks = Math.max(this.armWorks, ARM.afterBreak);
        this.#armBeforeTask = this.armWorks;
        break;
      case 'result':
        if (this.#scene.task?.trial?.learns === false) this.armWorks = this.#armBeforeTask;
        else this.#drawLesson();
        break;
      case 'observation':
        this.#look(record);
        break;
      case 'stocked':
        this.#forget(record.carton.id);
        break;
      case 'collected':
        this.#forget(record.carton);
        break;
      case 'reconcile':
        if (record.pose) this.#release(record.carton, record.seq, `${record.carton} was handled by ${record.by.name}`);
        else this.#forget(record.carton);
        break;
    }
  }

  save(): SavedBeliefs {
    return {
      lessons: this.lessons.save(),
      armWorks: this.armWorks,
      latest: this.latest,
      examined: [...this.#examined],
      witness: this.#witness,
      armBeforeTask: this.#armBeforeTask,
    };
  }

  resume(saved: SavedBeliefs): void {
    this.lessons.resume(saved.lessons);
    this.armWorks = saved.armWorks;
    this.latest = saved.latest;
    refill(this.#examined, saved.examined);
    this.#witness = saved.witness;
    this.#armBeforeTask = saved.armBeforeTask;
  }

  #with(id: string, reading: Reading, record: number): Evidence[] {
    const { evidence = [], task } = this.#examined.get(id) ?? {};
    if (reading.probe === 'stroke' || reading.result === 'limp') return evidence;
    const isAfterBreak = evidence.length > 0 && task !== this.#scene.task?.seq;
    const isSameLook = ({ reading: earlier }: Evidence): boolean =>
      reading.probe === 'look' && earlier.probe === 'look' && earlier.side === reading.side;
    const entry = { record, reading, ...(isAfterBreak && { isAfterBreak }) };
    return [...evidence.filter((each) => !isSameLook(each)), entry].slice(-MAX_EVIDENCE);
  }

  #take({ seq, carton: id = '', after }: RecordOf<'belief'>, reading: Reading): void {
    const { known, task, events, memories } = this.#scene;
    const carton = known.cartons.get(id);
    const worked = this.armWorks;
    this.armWorks = armAfter(worked, reading);
    const arm = { record: seq, subject: 'arm', text: describeArm(this.armWorks), importance: 1 };
    if (this.armWorks <= ARM.failed) memories.support({ ...arm, claim: 'failed' });
    else if (this.armWorks >= ARM.sound) memories.contradict({ ...arm, claim: 'works', importance: 0.3 });

    const note = (subject: string, text: string, chance: number): void =>
      events.add({
        record: seq,
        kind: 'probe',
        subject,
        text,
        importance: tidy(1 - chance),
        isSurprise: chance < UNLIKELY,
      });
    if (reading.probe === 'stroke' || reading.result === 'limp') {
      note('arm', describeReading(reading), reading.result === 'limp' ? 1 - worked : worked);
    } else if (carton) {
      const prior = this.priorOn(carton);
      const chance = posteriorOf(prior, this.evidenceOn(id)).chanceOf(reading);
      note(cartonSubject(id), `${id} ${describeReading(reading)}`, chance);
      const evidence = this.#with(id, reading, seq);
      const hasTaught = this.#examined.get(id)?.hasTaught ?? false;
      this.#witness = { id, color: carton.color, movable: after.movable };
      this.#examined.delete(id);
      this.#examined.set(id, {
        prior,
        evidence,
        pose: carton.pose,
        task: task?.seq,
        movable: after.movable,
        hasTaught,
      });
      const event = { record: seq, subject: cartonSubject(id), importance: 0.9 };
      const text = (): string => diagnosis({ id, prior, evidence, ...after });
      if (after.movable <= 1 - SURE) memories.support({ ...event, claim: 'fixed', text: text() });
      else if (after.movable >= MOVES_AFTER_ALL && memories.about(event.subject)?.claim === 'fixed')
        memories.contradict({ ...event, claim: 'moves', text: text() });
    }
  }

  #drawLesson(): void {
    const { known, task } = this.#scene;
    const examined = task && isMove(task) ? this.#examined.get(task.carton) : undefined;
    if (!examined || examined.hasTaught || !examined.evidence.some(({ reading }) => isContact(reading))) return;
    examined.hasTaught = true;
    const { prior, evidence } = examined;
    this.lessons.learn(known.cartons.get(task?.carton ?? '')?.color, byInventory(prior), posteriorOf(prior, evidence));
  }

  /** Held against where it stood when it resisted, and not against the last sighting, which may have crept along. */
  #look({ seq, cartons, readings }: RecordOf<'observation'>): void {
    const base = soundPose(readings);
    for (const seen of base ? cartons : []) {
      const examined = this.#examined.get(seen.id);
      if (!base || !examined || examined.movable >= 0.5 || this.#isBeingPicked(seen.id)) continue;
      const gap = cartonGap(poseFromFrame(base, seen.pose), { pose: examined.pose, size: seen.size });
      if (gap > 2 * sightError(seen)) this.#release(seen.id, seq, `${seen.id} was seen to have moved`);
    }
  }

  /** The pick's own reading is about to come. */
  #isBeingPicked(id: string): boolean {
    const { step } = this.#scene;
    const action = step?.readback ? undefined : step?.permit?.terms.action;
    return action?.type === 'pick' && action.target === id;
  }

  /** What it did under the arm no longer counts. */
  #release(id: string, record: number, text: string): void {
    const { memories } = this.#scene;
    const subject = cartonSubject(id);
    this.#examined.delete(id);
    if (memories.about(subject)?.claim === 'fixed')
      memories.contradict({ record, subject, claim: 'moves', text, importance: 0.9 });
  }

  #forget(id: string): void {
    this.#examined.delete(id);
    this.#scene.memories.forget(cartonSubject(id));
  }
}
