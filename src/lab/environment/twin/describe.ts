import type { CartonBelief } from '../../../../adapters/ports/beliefs.ts';
import { count, wholePercent } from '../../../../adapters/text.ts';
import { distance } from '../../../../safety/geometry/plane.ts';
import { isInBay } from '../../../state/cartons.ts';
import { describePlace, figure } from '../../../state/describe.ts';
import { tidy } from '../../../state/grounding/feedback.ts';
import type { StateSummary, Thing } from '../environment.ts';
import type { KnownCarton, Outlook } from './outlook.ts';

export const DECK = 'the deck';
const MAX_REMEMBERED = 3;

function whereIs({ site }: Outlook, carton: KnownCarton): string {
  const bay = site.bays.find((each) => isInBay(each, carton));
  const away = carton.movesAt ? 'in reach' : `${figure(carton.distance, 1)} m away`;
  return `${carton.id}${carton.color ? `, ${carton.color},` : ''} ${bay ? `in ${bay.id}` : `at ${describePlace(carton.pose)}`}, ${away}`;
}

function believedOf({ movable, evidence, summary }: CartonBelief): string {
  return evidence.length > 0 ? summary : `untouched, ${wholePercent(movable)} movable.`;
}

function selfLine({ robot, pose, state, seconds, isArmOut }: Outlook): string {
  const place = pose
    ? `stands at ${describePlace(pose)}, facing ${Math.round((pose[2] * 180) / Math.PI) || 0}°`
    : 'does not know where it is';
  const load = state.load ? `with ${state.load.id} on its deck` : 'with an empty deck';
  return `At ${figure(seconds, 1)} s, ${robot.id} ${place}, ${load}.${isArmOut ? ' Its arm is out.' : ''}`;
}

export function describeOutlook(outlook: Outlook): string {
  const { cartons, people, pose, state } = outlook;
  const inView = cartons.filter(({ isInView }) => isInView);
  const unseen = cartons.filter(({ isInView }) => !isInView);
  const nearestPerson = pose && figure(Math.min(...people.map((person) => distance(person, pose))), 1);
  return [
    selfLine(outlook),
    ...(state.latch === undefined ? [] : [`It is latched: ${state.latch}.`]),
    ...(people.length > 0 && pose ? [`People in sight: ${people.length}, the nearest ${nearestPerson} m away.`] : []),
    inView.length > 0 ? 'In view:' : 'No carton stands in view.',
    ...inView.map((carton) => `  ${whereIs(outlook, carton)}: ${carton.belief && believedOf(carton.belief)}`),
    ...(unseen.length > 0 ? [`Out of sight, ${count(unseen.length, 'carton')}. The nearest:`] : []),
    ...unseen.slice(0, MAX_REMEMBERED).map((carton) => {
      const { presence, observed } = carton;
      return `  ${whereIs(outlook, carton)}: ${wholePercent(presence)} still there (${observed.source}).`;
    }),
  ].join('\n');
}

function thingOf({ id, pose, distance: away, belief, movesAt }: KnownCarton): Thing {
  const touch = { ...(belief && { movable: belief.movable }), ...(movesAt && { movesAt }) };
  return { name: id, place: [tidy(pose[0]), tidy(pose[1])], distance: tidy(away), ...touch };
}

export function summarize({
  cartons,
  state: { load },
}: Outlook): Pick<StateSummary, 'visible' | 'hidden' | 'believed'> {
  const believed = cartons
    .filter(({ isInView }) => !isInView)
    .map((carton) => ({
      ...thingOf(carton),
      confidence: carton.presence,
      source: carton.observed.source,
    }));
  const standing = cartons.filter(({ isInView }) => isInView).map(thingOf);
  return {
    visible: load ? [{ name: load.id, place: DECK, distance: 0 }, ...standing] : standing,
    hidden: believed.length,
    believed,
  };
}
