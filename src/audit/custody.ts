import { isGripping } from '../../safety/plan/body.ts';
import { holdReadings } from '../../safety/plan/own-arm.ts';
import { cartonMovedBy } from '../../safety/plan/terms.ts';
import type { Snapshot } from '../../safety/schema/state.ts';
import { standsInBay } from '../evidence/task-ending.ts';
import type { Findings } from '../log/findings.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { custodyAfter } from '../state/load.ts';
import type { World } from '../state/world.ts';
import { described, difference } from './difference.ts';
import { earlierRulesNote, isUnderEarlierRules } from './earlier-rules.ts';
import type { AuditPass } from './pass.ts';
import type { Trail } from './trail.ts';

type Custody = Pick<RecordOf<'observation'>, 'load' | 'setDown'>;

/** What is wrong with the custody that an observation claims, as a code and its message. */
function custodyFlaw(logged: Custody, due: Custody, before: string | undefined): [string, string] | undefined {
  const [held, dueHeld] = [logged.load?.id, due.load?.id];
  if (held !== undefined && held !== before && held !== dueHeld) {
    return ['appeared', `${held} became the load, but no pick and no reading of the gripper show that.`];
  }
  if (dueHeld !== undefined && held !== dueHeld) {
    return ['vanished', `The readings make ${dueHeld} the load, but the record drops it.`];
  }
  if (due.setDown && held === undefined && logged.setDown?.id !== due.setDown.id) {
    return ['vanished', `${due.setDown.id} left the gripper, but the record does not say where it went.`];
  }
  const other = difference({ load: logged.load, setDown: logged.setDown }, due);
  return other && ['misplaced', `The record does not put the carton where the readings do: ${described(other)}.`];
}

/** Whether the gripper holds something, by each of its sensors. Nothing if there is no reading. */
function holdsIn({ run }: World, readings: Snapshot): boolean[] | undefined {
  const { ownArm } = run.abilities;
  return ownArm ? readings.ownArm && holdReadings(ownArm, readings) : readings.arm && [isGripping(readings.arm)];
}

/** Follows every carton from its stocking to its collection. */
export class CustodyCheck implements AuditPass {
  readonly family = 'custody';
  readonly #findings: Findings;
  /** By robot, the load that its gripper no longer holds, and the record that first showed that. */
  readonly #lost = new Map<string, { id: string; seq: number }>();
  /** The cartons before the latest restart, until the record after it shows what the new site file changed. */
  #beforeRestart: { seq: number; ids: Set<string> } | undefined;

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  record(record: LogRecord, { world }: Trail): void {
    this.#noteSiteEdits(world);
    const report = (code: string, message: string): void => this.#findings.add(`custody.${code}`, record.seq, message);
    switch (record.type) {
      case 'run':
        if (record.site !== world.run.site)
          this.#beforeRestart = { seq: record.seq, ids: new Set(world.cartons.keys()) };
        break;
      case 'observation':
        this.#checkObservation(record, world);
        break;
      case 'stocked':
        if (world.cartons.has(record.carton.id))
          report('duplicate', `${record.carton.id} was stocked, but it was in the warehouse already.`);
        break;
      case 'collected':
        if (!world.cartons.has(record.carton))
          report('unknown', `${record.carton} was collected, but it was not in the warehouse.`);
        else if (!standsInBay(world, record))
          report(
            'collected',
            `${record.carton} was collected from ${record.bay}, but ${whereabouts(record.carton, world)}.`,
          );
        break;
      case 'reconcile':
        if (!world.cartons.has(record.carton))
          report('unknown', `${record.carton} was reconciled, but it was not in the warehouse.`);
        for (const [robot, { id }] of this.#lost) if (id === record.carton) this.#lost.delete(robot);
        break;
    }
  }

  finish({ world }: Trail): void {
    this.#noteSiteEdits(world);
    for (const robot of world.robots.keys()) this.#checkEnd(world.of(robot));
  }

  #checkEnd(world: World): void {
    const { load, unsettled, observation, run, site } = world;
    const lost = this.#lost.get(run.robot);
    const moved = unsettled && cartonMovedBy(unsettled.terms);
    if (lost) {
      const { id, seq } = lost;
      const message = `${id} left the gripper and has not been seen since. A person must find it, and record that with "pickbridge reconcile".`;
      this.#findings.add('custody.lost', seq, message);
    } else if (unsettled && moved !== undefined) {
      this.#findings.note(
        `The log ends before the robot has seen what the permit in record ${unsettled.seq} did to ${moved}.`,
      );
    } else if (load) {
      this.#findings.note(`${load.id} is on ${site.fleet ? run.robot : 'the robot'}'s deck at the end of the log.`);
    } else if (observation && holdsIn(world, observation.readings)?.includes(true)) {
      this.#findings.note(
        `At the last look, in record ${observation.seq}, the gripper was closed on something that is not its load.`,
      );
    }
  }

  #checkObservation(observation: RecordOf<'observation'>, world: World): void {
    const { seq, load, readings, cartons } = observation;
    const due = custodyAfter(world.robot, world.run.abilities, world.load, world.unsettled?.terms, observation);
    const flaw = custodyFlaw(observation, due, world.load?.id);
    // Version 1 of the rules took the load from the permit, whatever the camera showed in the gripper.
    const named = world.load ?? world.unsettled?.terms.stroke?.load;
    const isAsNamed = !difference({ id: load?.id, size: load?.size }, { id: named?.id, size: named?.size });
    const isSensedOtherwise = load && due.load && (due.load.id !== load.id || due.load.size !== named?.size);
    if (flaw && isAsNamed && isSensedOtherwise && isUnderEarlierRules(world))
      this.#findings.note(earlierRulesNote(seq, world, flaw[1]));
    else if (flaw) this.#findings.add(`custody.${flaw[0]}`, seq, flaw[1]);

    const holds = holdsIn(world, readings);
    const { robot } = world.run;
    if (!load || holds?.every(Boolean)) this.#lost.delete(robot);
    else if (holds && readings.base && load.id === due.load?.id && !this.#lost.has(robot))
      this.#lost.set(robot, { id: load.id, seq });
    const other = load && world.others.find((each) => each.load?.id === load.id);
    if (other)
      this.#findings.add(
        'custody.duplicate',
        seq,
        `${load.id} became the load of ${robot}, and ${other.run.robot} has it.`,
      );

    for (const { id } of readings.base ? cartons : []) {
      if (!world.cartons.has(id))
        this.#findings.note(`The camera found ${id} in record ${seq}, and the inventory did not have it.`);
    }
  }

  #noteSiteEdits({ cartons }: World): void {
    if (!this.#beforeRestart) return;
    const { seq, ids } = this.#beforeRestart;
    this.#beforeRestart = undefined;
    const edits = {
      adds: [...cartons.keys()].filter((id) => !ids.has(id)),
      drops: [...ids].filter((id) => !cartons.has(id)),
    };
    for (const [verb, changed] of Object.entries(edits)) {
      if (changed.length > 0)
        this.#findings.note(`The site file of the run in record ${seq} ${verb} cartons: ${changed.join(', ')}.`);
    }
  }
}

function whereabouts(id: string, { robots, cartons }: World): string {
  if ([...robots.values()].some(({ load }) => load?.id === id)) return "it was on the robot's deck";
  const place = cartons.get(id)?.pose.slice(0, 2);
  return `it stood at (${place?.map((value) => value.toFixed(2)).join(', ')})`;
}
