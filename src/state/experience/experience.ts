import { isContainer } from '../../../adapters/files/source.ts';
import type { ExperienceView } from '../../../adapters/ports/experience.ts';
import { holds } from '../../../adapters/ports/planner.ts';
import type { TrustFlags } from '../../../safety/rules/case.ts';
import type { Action } from '../../../safety/schema/action.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import type { Prediction } from '../../log/records/step.ts';
import { tidy } from '../grounding/feedback.ts';
import { cartonSubject, type Known, type Scene } from '../grounding/scene.ts';
import type { Entries } from '../saved.ts';
import { Brakes, type SavedBrakes } from './brakes.ts';
import { accuracyOf, Calibration, DEFAULT_CONFIDENCE, type SavedCalibration, situationOf } from './calibration.ts';
import { Conduct, type Proposed, proposerOf, type SavedConduct } from './conduct.ts';
import { Crowding, type SavedCrowding } from './crowding.ts';
import { Feeds, type SavedFeeds } from './feeds.ts';
import { Places, type SavedPlaces } from './places.ts';
import { Promises, type SavedPromises } from './promises.ts';
import { restoreFlaw } from './restore.ts';
import { type SavedTelemetry, Telemetry } from './telemetry.ts';
import { type SavedTrust, Trust } from './trust.ts';

/** A miss at this confidence or more is a surprise. */
const CONFIDENT = 0.7;
/** In a log of version 1 of the rules, the scan had to fit the pose before a drive better by so many metres. */
const LOST_FIT = 0.008;

export interface SavedExperience {
  trust: SavedTrust;
  promises: SavedPromises;
  telemetry: SavedTelemetry;
  calibration: SavedCalibration;
  feeds: SavedFeeds;
  conduct: SavedConduct;
  places: SavedPlaces;
  crowding: SavedCrowding;
  brakes: Entries<SavedBrakes>;
  isLost: boolean;
}

/** Telemetry, calibration and trust, as a function of the log. */
export class Experience {
  readonly trust = new Trust();
  readonly promises = new Promises(this.trust);
  readonly #known: Known;
  readonly #telemetry = new Telemetry();
  readonly #calibration = new Calibration();
  readonly #feeds = new Feeds(this.trust);
  readonly #conduct = new Conduct(this.trust);
  readonly #places = new Places();
  readonly #crowding = new Crowding();
  readonly #brakes = new Map<string, Brakes>();
  /** While the scan does not bear out the pose, a thing in an odd place is the robot's mistake, and nobody else's. */
  #isLost = false;

  constructor(known: Known) {
    this.#known = known;
  }

  apply(record: LogRecord, scene: Scene): void {
    // A long stop is never ignored, not even in a trial that is to teach nothing.
    if (record.type === 'effect' && record.stop)
      this.#brakesOf(scene.known.run.robot).note(record.stop, record.seq, scene);
    const learns = scene.task?.trial?.learns !== false;
    switch (record.type) {
      case 'run':
        this.promises.clear();
        break;
      case 'telemetry':
        this.#telemetry.note(record.metric, record.value, record.seq, scene);
        break;
      case 'promise':
        this.promises.add(record, scene);
        break;
      case 'restore':
        this.#restore(record, scene);
        break;
      case 'stocked':
      case 'collected':
      case 'reconcile':
        this.#feeds.noteByHand(record);
        break;
      case 'observation':
        this.#look(record, scene, learns);
        break;
      default:
        if (learns) this.#followStep(record, scene);
    }
  }

  /** How often whoever described this carton has been right about a mass. */
  massTrust(carton: string): number {
    return this.#feeds.massTrust(carton);
  }

  /** The deceleration that a robot has shown, if a stop of its has run long. */
  braking(robot: string): number | undefined {
    return this.#brakes.get(robot)?.measured;
  }

  /** What the authority is told about the sources behind a proposal. */
  trustFlags(proposal: Proposed): TrustFlags | undefined {
    const { action } = proposal;
    const source = proposerOf(proposal);
    const proposer = this.trust.isLow(source) ? source.name : undefined;
    const feed =
      isContainer(action) && typeof action.target === 'string' ? this.#feeds.doubtOn(action.target) : undefined;
    return proposer === undefined && feed === undefined ? undefined : { proposer, feed };
  }

  /** A confidence, corrected by how like predictions have fared. */
  corrected(confidence: number, action: Action, prediction: Prediction): number {
    return this.#calibration.corrected(confidence, situationOf(action, prediction, this.#known));
  }

  /** `shows` tells which cartons may be named. `isWhole` says that the policy withholds nothing. */
  view(shows: (carton: string) => boolean, isWhole: boolean): ExperienceView {
    const known = this.#known;
    return {
      ...this.#telemetry.view(known.site.policy),
      calibration: this.#calibration.view(isWhole),
      trust: this.trust.view(shows),
      promises: this.promises.view(),
      braking: (this.#brakes.get(known.run.robot) ?? new Brakes()).view(known),
      busy: this.#crowding.view(),
    };
  }

  save(): SavedExperience {
    return {
      trust: this.trust.save(),
      promises: this.promises.save(),
      telemetry: this.#telemetry.save(),
      calibration: this.#calibration.save(),
      feeds: this.#feeds.save(this.#known.site.cartons),
      conduct: this.#conduct.save(),
      places: this.#places.save(),
      crowding: this.#crowding.save(),
      brakes: [...this.#brakes].map(([robot, brakes]) => [robot, brakes.save()]),
      isLost: this.#isLost,
    };
  }

  resume(saved: SavedExperience): void {
    this.trust.resume(saved.trust);
    this.promises.resume(saved.promises);
    this.#telemetry.resume(saved.telemetry);
    this.#calibration.resume(saved.calibration);
    this.#feeds.resume(saved.feeds, this.#known.site.cartons);
    this.#conduct.resume(saved.conduct);
    this.#places.resume(saved.places);
    this.#crowding.resume(saved.crowding);
    for (const [robot, brakes] of saved.brakes) this.#brakesOf(robot).resume(brakes);
    this.#isLost = saved.isLost;
  }

  #brakesOf(robot: string): Brakes {
    const brakes = this.#brakes.get(robot) ?? new Brakes();
    this.#brakes.set(robot, brakes);
    return brakes;
  }

  #restore(record: RecordOf<'restore'>, scene: Scene): void {
    const { subject: kind, name = '', seq } = record;
    // The audit decides again from this state, so a record by someone who may not restore must change nothing.
    if (restoreFlaw(record, scene.known)) return;
    if (kind === 'braking') this.#brakesOf(scene.known.run.robot).restore(seq, scene);
    else this.trust.restore({ kind, name }, seq, scene);
  }

  #look(observation: RecordOf<'observation'>, scene: Scene, learns: boolean): void {
    const { scanFit, readings } = observation;
    if (readings.fit) this.#isLost = readings.fit.status !== 'fits';
    else if (scanFit) this.#isLost = scanFit.here > scanFit.atStart + LOST_FIT;
    this.#feeds.noteSite(scene.known.site.cartons);
    this.#feeds.noteSightings(observation, scene, learns && !this.#isLost);
    if (this.#isLost || !learns) return;
    this.promises.noteLook(observation, scene);
    this.#places.noteLook(observation, scene);
  }

  #followStep(record: LogRecord, scene: Scene): void {
    switch (record.type) {
      case 'proposal':
      case 'refusal':
        this.#conduct.noteProposal(record, scene);
        break;
      case 'decision':
        this.#places.noteDecision(record, scene);
        break;
      case 'effect':
        if (record.status === 'refused') break;
        this.#telemetry.noteEffect(record, scene);
        this.promises.noteDrive(record);
        this.#places.noteDrive(record, scene);
        if (scene.step?.permit?.terms.legs.length) this.#crowding.noteDrive(record);
        break;
      case 'outcome':
        if (record.proposal !== scene.step?.proposal.seq) break;
        this.#feedBack(record, scene);
        this.#feeds.noteStep(record, scene, !this.#isLost);
        this.#conduct.noteStep(record, scene);
        break;
      case 'choice':
        this.#conduct.noteChoice(record);
        break;
      case 'result':
        this.#conduct.noteResult(record, scene);
        break;
    }
  }

  /** An action that never ran, that someone called off, or whose end nobody saw, has not tested its prediction. */
  #feedBack({ seq, outcome }: RecordOf<'outcome'>, scene: Scene): void {
    const { proposal, permit, effect, readback } = scene.step ?? {};
    if (!proposal || !permit || !effect || !readback) return;
    if ((outcome !== 'verified' && outcome !== 'failed') || effect.endedBy === 'request') return;
    const { action } = permit.terms;
    const { prediction } = proposal;
    const { confidence = DEFAULT_CONFIDENCE, carton } = prediction;
    const isHit = outcome === 'verified' && readback.checks.every((check) => check.observed === null || holds(check));
    const accuracy = accuracyOf(readback.checks);
    const situation = situationOf(action, prediction, scene.known);
    this.#calibration.note(situation, confidence, isHit, accuracy);
    if (action.type === 'selfCheck' && effect.cause !== 'person')
      this.#telemetry.noteCheck(action.subject, isHit, scene);
    scene.events.add({
      record: seq,
      kind: 'action',
      subject: carton ? cartonSubject(carton.id) : 'robot',
      text: `${situation.action}${carton ? ` of ${carton.id}` : ''} ${isHit ? 'went' : 'did not go'} as predicted`,
      importance: tidy(isHit ? 1 - confidence : confidence),
      isSurprise: !isHit && confidence >= CONFIDENT,
    });
  }
}
