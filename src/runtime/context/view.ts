import type { StepReport } from '../../../adapters/ports/planner.ts';
import { rectangle } from '../../../safety/geometry/plane.ts';
import { CAMERA_FEEDS, CARTON_FIELDS } from '../../../safety/schema/policy.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import type { State } from '../../../safety/schema/state.ts';
import { type Racks, slotAt } from '../../../safety/space/racks.ts';
import { remembered } from '../../../safety/space/remembered.ts';
import type { BodyOf, LogRecord } from '../../log/records/record.ts';
import { describeTask } from '../../state/describe.ts';
import type { Grant } from './grant.ts';
import { Redactor, WITHHELD } from './redactor.ts';

/** The id of the occupied space that stands for a withheld carton. */
const WITHHELD_SPACE = 'something withheld';

export type Shown = Pick<BodyOf<'context'>, 'stateVersion' | 'cartons' | 'fields' | 'cameras'>;

/** What a record says of the twin's hidden side. Even a side file's hash would give a small secret away. */
function withoutTruth(record: LogRecord): LogRecord | undefined {
  switch (record.type) {
    case 'twin':
    case 'twinControl':
      return undefined;
    case 'run':
      return {
        ...record,
        files: {},
        source: record.source.kind === 'twin' ? { kind: 'twin', seed: 0, setup: WITHHELD } : record.source,
      };
    case 'stocked': {
      const { truth: _file, files: _hash, ...rest } = record;
      return record.truth === undefined ? record : rest;
    }
    default:
      return record;
  }
}

/** A chance that was worked out from a withheld mass or color would give it away. */
function withoutChances(record: LogRecord): LogRecord | undefined {
  if (record.type === 'belief' || record.type === 'choice') return undefined;
  if (record.type !== 'proposal') return record;
  const { confidence: _stated, corrected: _corrected, ...prediction } = record.prediction;
  return { ...record, prediction };
}

/** People spell ids their own way, which the redactor would miss, and a short list can be guessed from its hash. */
function withoutOwnWords(record: LogRecord): LogRecord {
  switch (record.type) {
    case 'intent':
      return { ...record, text: describeTask(record) };
    case 'shift':
      return { ...record, digest: WITHHELD, picks: WITHHELD, files: {} };
    case 'order':
      return { ...record, digest: WITHHELD, picks: [] };
    case 'orderResult':
    case 'pickMiss':
      return { ...record, reason: WITHHELD };
    default:
      return record;
  }
}

/** The authority still has the detections that an own arm needs, so the planner must not miss them. */
function withoutCamera(abilities: State['abilities']): State['abilities'] {
  const { ownArm, camera } = abilities;
  const unasked = camera && ownArm && { ownArm: { ...ownArm, evidence: { ...ownArm.evidence, detections: false } } };
  return { ...abilities, ...unasked, camera: false };
}

/** The world as one role may see it during one task. Every planner, the API and the stream see it through this. */
export class PermittedView {
  readonly grant: Grant;
  /** Whether the policy withholds nothing. */
  readonly isWhole: boolean;
  /** Whether it shows all that the logged beliefs rest on: every carton, with its mass and color. */
  readonly showsPriors: boolean;
  readonly seesTruth: boolean;
  readonly #cartons: ReadonlyMap<string, Carton>;
  readonly #racks: Racks;
  readonly #redactor: Redactor | undefined;
  /** The same lists give the same lists, which is how indexes and other threads know that nothing has changed. */
  readonly #standing = remembered((all: readonly Carton[]) => {
    const spaces = all
      // In a rack it is in the way only at its own level, which occupied space cannot say.
      .filter((carton) => !this.shows(carton.id) && !slotAt(this.#racks, carton))
      .map(({ pose, size }) => ({ id: WITHHELD_SPACE, polygon: rectangle(pose, size) }));
    return { cartons: this.cartons(all), occupied: remembered((seen: State['occupied']) => [...seen, ...spaces]) };
  });

  /** `cartons` are all that this run has known, also those that have left. */
  constructor(grant: Grant, cartons: ReadonlyMap<string, Carton>, seesTruth: boolean, racks: Racks) {
    this.#racks = racks;
    this.grant = grant;
    this.isWhole =
      !grant.shows && grant.fields.length === CARTON_FIELDS.length && grant.cameras.length === CAMERA_FEEDS.length;
    this.showsPriors = !grant.shows && grant.fields.includes('mass') && grant.fields.includes('color');
    this.seesTruth = seesTruth;
    this.#cartons = cartons;
    this.#redactor = this.isWhole ? undefined : new Redactor(grant, cartons.values());
  }

  /** Where cartons are withheld, one that does not exist is treated alike, so that the two cannot be told apart. */
  shows(id: string): boolean {
    return !this.grant.shows || (this.#cartons.has(id) && !this.#redactor?.hides(id));
  }

  /** Those that are shown, with the fields that are. */
  cartons<C extends { id: string }>(cartons: readonly C[]): C[] {
    const hidden = CARTON_FIELDS.filter((field) => !this.grant.fields.includes(field));
    const stripped = (carton: C): C =>
      Object.fromEntries(Object.entries(carton).filter(([key]) => !hidden.some((field) => field === key))) as C;
    const shown = cartons.filter(({ id }) => this.shows(id));
    return hidden.length > 0 ? shown.map(stripped) : shown;
  }

  /** A withheld carton is still in the way, so it becomes occupied space without a name. */
  state(state: State): State {
    if (this.isWhole) return state;
    const { camera, ...readings } = state.readings;
    const hasCamera = this.grant.cameras.includes('detections');
    const { cartons, occupied } = this.#standing(state.cartons);
    return {
      ...state,
      abilities: hasCamera ? state.abilities : withoutCamera(state.abilities),
      readings: {
        ...readings,
        ...(readings.ownArm && { ownArm: this.redact(readings.ownArm) }),
        ...(camera && hasCamera && { camera: { ...camera, inView: camera.inView.filter((id) => this.shows(id)) } }),
      },
      cartons,
      occupied: occupied(state.occupied),
      ...(state.others && { others: state.others.map((other) => ({ ...other, carton: this.redact(other.carton) })) }),
      ...(state.load && { load: this.redact(state.load) }),
      ...(state.latch !== undefined && { latch: this.redact(state.latch) }),
    };
  }

  redact<T>(value: T): T {
    return this.#redactor ? this.#redactor.redact(value) : value;
  }

  /** The report of one's own proposal. What was proposed, and a refusal that only echoes it, tell one nothing new. */
  report<R extends Pick<StepReport, 'action' | 'violations'>>(report: R): R {
    const isEcho = report.violations.some(({ rule }) => rule === OUTSIDE_CONTEXT);
    return isEcho || this.isWhole ? report : { ...this.redact(report), action: report.action };
  }

  /** The very same object if nothing is taken out, and undefined if all is. */
  record(record: LogRecord): LogRecord | undefined {
    const open = this.seesTruth ? record : withoutTruth(record);
    if (!open || this.isWhole) return open;
    if (open.type === 'stocked' && !this.shows(open.carton.id)) return undefined;
    if ((open.type === 'collected' || open.type === 'reconcile') && !this.shows(open.carton)) return undefined;
    const told = this.showsPriors ? open : withoutChances(open);
    return told && this.redact(withoutOwnWords(told));
  }

  /** For the `context` record. */
  shown(state: State): Shown {
    const held = state.load && this.shows(state.load.id) ? [state.load.id] : [];
    const cartons = this.grant.shows ? [...this.cartons(state.cartons).map(({ id }) => id), ...held] : 'all';
    return { stateVersion: state.version, cartons, fields: this.grant.fields, cameras: this.grant.cameras };
  }
}

/** The rule under which a proposal is refused whose target is not shown. */
export const OUTSIDE_CONTEXT = 'state.outsideContext';
