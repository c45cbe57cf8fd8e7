import { shown } from '../../../safety/rules/case.ts';
import type { Role, Size } from '../../../safety/schema/basics.ts';
import { type Bay, type Carton, cartonSchema, type Site } from '../../../safety/schema/site.ts';
import { slotOf } from '../../../safety/space/racks.ts';
import { isBarred, isSolid, type Region } from '../../../safety/space/region.ts';
import { judgeAt } from '../../planning/built-in/docks.ts';
import type { Destination } from '../../planning/built-in/route.ts';
import { weightOf } from '../../state/cartons.ts';
import { describePlace, figure, listed } from '../../state/describe.ts';
import { entry, error, type Flaw, type Subject, setting, warning } from './finding.ts';
import { heldBy } from './limits.ts';
import { namesOf, regionsUnder, spaceAround } from './placement.ts';
import { type Access, type Barrier, fitsIn, Survey } from './survey.ts';

const USUAL_SIZE: Size = cartonSchema.shape.size.parse(undefined);

type Found<D> = { survey: Survey; dock: D; docks: D[] };

/** The site's robots, each surveyed only once something is found that those before it cannot do. */
class Fleet {
  readonly site: Site;
  readonly #surveys = new Map<string, Survey | undefined>();

  constructor(site: Site) {
    this.site = site;
  }

  *surveys(role: Role): Generator<Survey> {
    for (const robot of this.site.robots) {
      const key = `${role} ${robot.id}`;
      if (!this.#surveys.has(key)) this.#surveys.set(key, Survey.of(this.site, robot, role));
      const survey = this.#surveys.get(key);
      if (survey) yield survey;
    }
  }

  /** The first robot that can do it, for an operator if possible; or what keeps the first robot from it. */
  find<D>(attempt: (survey: Survey) => Access<D>): Found<D> | Barrier {
    const admitted = (['supervisor', 'planner'] as const).filter((role) =>
      this.site.zones.some(
        (zone) => zone.kind === 'restricted' && zone.roles.includes(role) && !zone.roles.includes('operator'),
      ),
    );
    const barriers: Barrier[] = [];
    for (const role of ['operator', ...admitted] as const) {
      for (const survey of this.surveys(role)) {
        const access = attempt(survey);
        if ('dock' in access) return { survey, ...access };
        barriers.push(access);
      }
    }
    return barriers[0] as Barrier;
  }
}

const isZone = (region: Region): boolean => !isSolid(region) && isBarred(region, 'operator');

function unreachable(kind: 'carton' | 'bay' | 'place', about: Subject, { why, hasDocks, narrow }: Barrier): Flaw {
  narrow?.cutsOff.push(about.subject);
  if (narrow) {
    const message = `No robot can get to it: the way is too narrow at ${describePlace(narrow.at)}.`;
    return error(`${kind}.unreachable`, about, message, 'Widen that passage, or move it.');
  }
  const remedy = hasDocks
    ? "Open a way from the robot's start, or move it."
    : `Leave room for the robot ${kind === 'place' ? 'there' : 'in front of one side'}, or move it.`;
  return error(`${kind}.unreachable`, about, `No robot can ${hasDocks ? 'get to it' : 'work there'}: ${why}.`, remedy);
}

function* roleFlaws(kind: 'carton' | 'bay' | 'place', about: Subject, { situation }: Survey): Generator<Flaw> {
  const { role } = situation.identity;
  if (role === 'operator') return;
  const message = `Only a ${role} can send a robot there, because of a restricted zone.`;
  yield warning(
    `${kind}.restricted`,
    about,
    message,
    'If that is not meant, move it or add operator to the roles of the zone.',
  );
}

function* massFlaws(about: Subject, carton: Carton, { survey, docks }: Found<Destination>): Generator<Flaw> {
  if (carton.mass === undefined) return;
  const { site, robot } = survey.situation;
  const { lift, grip } = site.policy.maxForce;
  const weight = weightOf(carton.mass);
  const gripForce = weight / heldBy(robot, 1);
  const pick = { type: 'pick', target: carton.id, maxForce: weight, gripForce } as const;
  const hasForceZones = site.zones.some((zone) => zone.kind === 'limit' && zone.maxForce !== undefined);
  let objection: string | undefined;
  if (weight > lift) objection = `the lift limit is ${lift} N`;
  else if (gripForce > grip) objection = `with a grip of ${grip} N the pads hold ${shown(heldBy(robot, grip))} N`;
  else if (hasForceZones && docks.every(({ pose }) => judgeAt(survey.situation, pose, pick).verdict === 'deny'))
    objection = judgeAt(survey.situation, (docks[0] as Destination).pose, pick).violations[0]?.message;
  if (objection === undefined) return;
  const message = `Its claimed ${carton.mass} kg weigh ${shown(weight)} N, and ${objection}.`;
  yield error('carton.heavy', about, message, 'Correct its mass, raise the limit, or have it moved by other means.');
}

function* cartonFlaws(fleet: Fleet, carton: Carton, about: Subject, bays: readonly Bay[]): Generator<Flaw> {
  const found = fleet.find((survey) => survey.carton(carton));
  if (!('dock' in found)) {
    // The site itself puts it out of bounds for robots, which may well be meant.
    const zones = regionsUnder(spaceAround(fleet.site), carton).filter(isZone);
    const message = `It stands in ${namesOf(zones)}, so no robot may fetch it.`;
    yield zones.length > 0
      ? warning('carton.barred', about, message, 'If that is not meant, move the carton or redraw the zone.')
      : unreachable('carton', about, found);
    return;
  }
  yield* roleFlaws('carton', about, found.survey);
  yield* massFlaws(about, carton, found);
  if (bays.length === 0) return;
  const fitting = bays.filter(({ size }) => fitsIn(carton.size, size));
  const why =
    fitting.length > 0
      ? found.survey.undeliverable(carton, found.docks, fitting)
      : 'it fits into none that a robot can use';
  if (why)
    yield error(
      'carton.undeliverable',
      about,
      `It can be picked, but taken to no bay: ${why}.`,
      'Check its size, and leave more room for the load.',
    );
}

/** Returns whether a robot can set anything down there. */
function* bayFlaws(fleet: Fleet, bay: Bay, about: Subject): Generator<Flaw, boolean> {
  const { site } = fleet;
  const fitting = site.cartons.filter(({ size }) => fitsIn(size, bay.size));
  const tooLarge = site.cartons.filter(({ size }) => !fitsIn(size, bay.size)).map(({ id }) => id);
  if (tooLarge.length > 0) {
    const message = `At ${bay.size.join(' × ')} m it is too small for ${fitting.length > 0 ? listed(tooLarge) : 'every carton'}.`;
    yield (fitting.length > 0 ? warning : error)(
      'bay.small',
      about,
      message,
      'Make it larger, or check the sizes: they are in metres.',
    );
    if (fitting.length === 0) return false;
  }
  const [smallest = USUAL_SIZE.map((side) => Math.min(side, ...bay.size)) as Size] = fitting
    .map(({ size }) => size)
    .sort((a, b) => Math.max(...a) - Math.max(...b));
  const found = fleet.find((survey) => survey.bay(bay, smallest));
  const isUsable = 'dock' in found;
  // Cartons come and go, so they count only if they leave no room.
  const blocking = regionsUnder(spaceAround(site), bay).filter((region) =>
    isUsable
      ? isBarred(region, found.survey.situation.identity.role) && region.kind !== 'carton'
      : isBarred(region, 'operator'),
  );
  if (blocking.length > 0 && (isUsable || !found.hasDocks)) {
    const message = isUsable
      ? `Part of it is taken by ${namesOf(blocking)}.`
      : `Nothing can be set down in it, because of ${namesOf(blocking)}.`;
    yield (isUsable ? warning : error)('bay.blocked', about, message, 'Clear it, or move it to free floor.');
  } else if (!isUsable) yield unreachable('bay', about, found);
  if (!isUsable) return false;

  yield* roleFlaws('bay', about, found.survey);
  const most = Math.max(...found.docks.map(({ forces }) => forces?.lift ?? Infinity));
  const tooHeavy = fitting.filter(({ mass = 0 }) => weightOf(mass) > most).map(({ id }) => id);
  if (most < site.policy.maxForce.lift && tooHeavy.length > 0) {
    const message = `A zone limits forces there to ${most} N, which is less than the weight of ${listed(tooHeavy)}.`;
    yield warning('bay.force', about, message, "Raise the zone's maxForce, or move the bay out of it.");
  }
  return true;
}

function* narrowFlaws(survey: Survey): Generator<Flaw> {
  for (const { robot, at, width, needed, between, cutsOff } of survey.narrows.all) {
    const fit =
      width < needed
        ? `needs ${figure(needed)} m`
        : `finds no route through it, with ${figure(width - needed)} m to spare`;
    const loss = cutsOff.length > 0 ? ` That cuts off ${listed(cutsOff)}.` : '';
    yield (cutsOff.length > 0 ? error : warning)(
      'aisle.narrow',
      { subject: `between ${between}`, at },
      `The passage is ${figure(width)} m wide, and ${robot} ${fit}.${loss}`,
      `Widen it to more than ${figure(needed + 0.05)} m, or close it with a keep-out.`,
    );
  }
}

/** What no robot could get to or handle. Cartons in `misplaced` have a finding already. */
export function* reachFlaws(site: Site, misplaced: ReadonlySet<string>): Generator<Flaw> {
  const fleet = new Fleet(site);
  const [first] = fleet.surveys('operator');
  // With no robot that can leave its start, all else would follow from that one finding.
  if (!first) return;
  const usable: Bay[] = [];
  for (const [index, bay] of site.bays.entries()) {
    if (yield* bayFlaws(fleet, bay, entry('bays', index, bay))) usable.push(bay);
  }
  for (const [index, carton] of site.cartons.entries()) {
    if (!misplaced.has(carton.id)) yield* cartonFlaws(fleet, carton, entry('cartons', index, carton), usable);
  }
  for (const [index, place] of (site.places ?? []).entries()) {
    const [about, found] = [
      entry('places', index, place),
      fleet.find((survey) => survey.visit([place.pose], place.pose)),
    ];
    yield* 'dock' in found ? roleFlaws('place', about, found.survey) : [unreachable('place', about, found)];
  }
  for (const [index, rack] of (site.racks ?? []).entries()) {
    const slots = [1, Math.ceil(rack.slots / 2), rack.slots].flatMap((slot) => slotOf(rack, slot, 1) ?? []);
    if ('dock' in fleet.find((survey) => survey.visit(slots, rack.pose))) continue;
    const remedy = 'A rack is open toward its own +y. Turn it by its yaw, or leave room before it.';
    yield error('rack.unreachable', entry('racks', index, rack), 'No robot can get to its open face.', remedy);
  }
  yield* narrowFlaws(first);
  if (site.cartons.length > 0 && site.bays.length === 0)
    yield warning('bay.none', setting('bays'), 'The site has cartons, and no bay to take them to.', 'Add a bay.');
}
