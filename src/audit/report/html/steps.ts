import type { Point, Size } from '../../../../safety/schema/basics.ts';
import type { Site } from '../../../../safety/schema/site.ts';
import type { RecordOf } from '../../../log/records/record.ts';
import type { ActionEntry, Entry } from '../entries.ts';
import { momentsOf } from '../incidents.ts';
import { type CartonMove, durationOf, proposedPath, type Scenery, sightingsOf, trackOf } from '../scenery.ts';
import { type Ending, endingOf } from '../summary.ts';

/** An action, or the seconds around an incident, as the page replays it. */
export interface Step {
  seq: number;
  ending: Ending | 'incident';
  hasFinding: boolean;
  /** The carton that it is about. */
  carton?: string;
  /** Which of the page's maps shows the site as it was then, or -1. */
  site: number;
  footprint?: Point[];
  personRadius: number;
  /** Its place on the timeline, which runs through the shown steps end to end. */
  start: number;
  seconds: number;
  track: [number, number, number, number][];
  proposed: Point[];
  /** Where the authority objected. */
  objections: Point[];
  load?: Size;
  /** At its end, and while it ran. */
  people: Point[];
  sightings: [number, Point[]][];
  scans: [number, Point[]][];
  before: CartonMove[];
  after: CartonMove[];
}

type Setting = Pick<Step, 'seq' | 'hasFinding' | 'site' | 'footprint' | 'personRadius' | 'start' | 'before'>;

const MAX = { points: 150, marks: 20, sites: 8, id: 200 } as const;
/** A denial takes no time, but needs room on the timeline. */
const MIN_SECONDS = 2;

function thinned<T>(points: readonly T[]): T[] {
  const stride = Math.ceil(points.length / MAX.points);
  return points.filter((_, index) => index % stride === 0 || index === points.length - 1);
}

/** The steps that a page replays, and the sites on which they took place. */
export class Reel {
  readonly steps: Step[] = [];
  /** Each with the robot that first worked on it. */
  readonly sites: { name: string; site: Site; robot: string | undefined }[] = [];
  readonly #scenery: Scenery;

  constructor(scenery: Scenery) {
    this.#scenery = scenery;
  }

  addAction(entry: ActionEntry, hasFinding: boolean): Step {
    const setting = this.#settingOf(entry, hasFinding);
    this.#scenery.note(entry);
    const { observation, decisions, permit, carrying } = entry;
    const handled = permit?.terms.stroke?.load ?? permit?.terms.sweep?.carton;
    return this.#add({
      ...setting,
      ending: endingOf(entry),
      carton: entry.cartons[0]?.slice(0, MAX.id),
      seconds: Math.max(MIN_SECONDS, Math.ceil(durationOf(entry))),
      track: thinned(trackOf(entry)),
      proposed: thinned(proposedPath(entry)),
      objections: (decisions.at(-1)?.violations ?? []).flatMap(({ at }) => (at ? [at] : [])).slice(0, MAX.marks),
      load: carrying === undefined ? undefined : (observation?.load?.size ?? handled?.size ?? this.steps.at(-1)?.load),
      people: observation?.people.slice(0, MAX.marks) ?? [],
      sightings: sightingsOf(entry),
      scans: [],
      after: this.#scenery.takeMoves(),
    });
  }

  addIncident(entry: Entry, incident: RecordOf<'incident'>, hasFinding: boolean): Step {
    const moments = momentsOf(incident);
    return this.#add({
      ...this.#settingOf(entry, hasFinding),
      ending: 'incident',
      seconds: Math.max(MIN_SECONDS, Math.ceil(moments.at(-1)?.seconds ?? 0)),
      track: moments.flatMap(({ seconds, sample: { pose } }): Step['track'] => (pose ? [[seconds, ...pose]] : [])),
      proposed: [],
      objections: [],
      people: [],
      sightings: moments.map(({ seconds, people }) => [seconds, people]),
      scans: moments.flatMap(({ seconds, scan }): Step['scans'] => (scan ? [[seconds, scan]] : [])),
      after: [],
    });
  }

  #add(step: Step): Step {
    this.steps.push(step);
    return step;
  }

  #settingOf({ seq, run }: Entry, hasFinding: boolean): Setting {
    const { site } = this.#scenery;
    const indexOf = (): number => this.sites.findIndex(({ name }) => name === run?.site);
    if (site && run && indexOf() < 0 && this.sites.length < MAX.sites)
      this.sites.push({ name: run.site, site, robot: run.robot });
    const last = this.steps.at(-1);
    return {
      seq,
      hasFinding,
      site: indexOf(),
      footprint: site?.robots.find(({ id }) => id === run?.robot)?.footprint,
      personRadius: site?.policy.people.radius ?? 0,
      start: last ? last.start + last.seconds : 0,
      before: this.#scenery.takeMoves(),
    };
  }
}
