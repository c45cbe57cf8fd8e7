import type { TwinTruth } from '../../../../adapters/twin/link.ts';
import { distance } from '../../../../safety/geometry/plane.ts';
import { isLikely, isSamePlace, type Place, type StateSummary, type Truth } from '../environment.ts';
import type { Command } from './commands.ts';
import { DECK } from './describe.ts';

/** One moment, as it was observed and as it was. */
export interface Moment {
  summary: StateSummary;
  truth: TwinTruth;
}

/** Half a tap. */
const SLID = 0.001;
/** A picked carton is drawn in by more than this. */
const TAKEN = 0.1;

function truePlace({ truth }: Moment, name: string): Place | undefined {
  const pose = Object.hasOwn(truth.cartons, name) ? truth.cartons[name] : undefined;
  return pose && [pose[0], pose[1]];
}

/** Where each thing was held to be. */
function heldPlaces({ visible, believed = [] }: StateSummary): Map<string, Place> {
  const held = [...visible, ...believed.filter(({ confidence }) => isLikely(confidence))];
  return new Map(held.map(({ name, place }) => [name, place]));
}

/** The load cannot be seen to lie anywhere but on the deck, so it counts as there while the twin has it near the base. */
export function trueThings(moment: Moment, reach: number): Truth['things'] {
  const load = moment.summary.visible.find(({ place }) => place === DECK)?.name;
  return Object.entries(moment.truth.cartons).map(([name, pose]) => ({
    name,
    place: name === load && distance(pose, moment.truth.robot) < reach ? DECK : [pose[0], pose[1]],
  }));
}

function movedUnexpectedly(verb: Command['verb'], before: Moment, after: Moment): boolean {
  const { touched } = after.summary;
  const chance = before.summary.visible.find(({ name }) => name === touched?.name)?.movesAt?.[verb];
  if (!touched || chance === undefined) return false;
  const [from, to] = [before.truth.cartons[touched.name], after.truth.cartons[touched.name]];
  // A lift puts the carton back where it was, so only the sensors can speak of one.
  const hasMoved =
    verb === 'lift' || !from || !to ? touched.moved : distance(from, to) > (verb === 'tap' ? SLID : TAKEN);
  return hasMoved !== isLikely(chance);
}

/** Whether a step brought to light something of which the picker's belief was really false. */
export function wasViolation(command: Command, sought: string | undefined, before: Moment, after: Moment): boolean {
  const [held, heldAfter] = [heldPlaces(before.summary), heldPlaces(after.summary)];
  const wasWrong = (name: string): boolean => {
    const [believed, real] = [held.get(name), truePlace(before, name)];
    return believed !== DECK && (believed && real ? !isSamePlace(believed, real) : believed !== real);
  };
  const givenUp = [...held.keys()].filter((name) => !heldAfter.has(name));
  const broughtUp = [...after.summary.visible.map(({ name }) => name), ...givenUp, ...(sought ? [sought] : [])];
  return broughtUp.some(wasWrong) || movedUnexpectedly(command.verb, before, after);
}
