import { Attribution } from '../../log/attribution.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { described, difference } from '../difference.ts';
import type { AuditPass, PassContext } from '../pass.ts';
import type { Trail } from '../trail.ts';

function isOfType(trail: Trail, from: number, seq: number, type: LogRecord['type']): boolean {
  return seq < from && (trail.typeAt(seq) ?? type) === type;
}

function isOpen({ open, run }: Trail['world'], seq: number, type: 'proposal' | 'intent'): boolean {
  return open.get(seq)?.type === type && open.get(seq)?.robot === run.robot;
}

function proposalFlaw(record: RecordOf<'proposal' | 'refusal'>, trail: Trail): string | undefined {
  const { seq, task, context, identity } = record;
  if (context !== undefined && !isOfType(trail, seq, context, 'context')) return `record ${context} is no context`;
  if (task === undefined) return undefined;
  if (task !== trail.task?.seq) return `record ${task} is not the task in hand`;
  const asker = trail.task.identity;
  // A model acts for the asker in the role of a planner.
  const role = identity.role === 'planner' && asker.role !== 'viewer' ? identity.role : asker.role;
  const other = difference({ identity }, { identity: { ...asker, role } });
  return other && `it is not made in the name of whoever gave the task: ${described(other)}`;
}

function readbackFlaw(record: RecordOf<'readback'>, trail: Trail): string | undefined {
  if (record.observation !== trail.look?.seq || record.observation < (record.effect ?? record.permit)) {
    return `record ${record.observation} is not the latest observation since the action`;
  }
  const isKnown = record.effect === undefined ? record.permit === trail.moved?.seq : trail.stepOf(record);
  return isKnown ? undefined : 'it is not of the latest permit and its effect';
}

/** Permits, effects and approvals that are out of place have codes of their own. */
function flawOf(record: LogRecord, trail: Trail): string | undefined {
  const { world } = trail;
  switch (record.type) {
    case 'context':
      if (record.task !== undefined && record.task !== trail.task?.seq)
        return `record ${record.task} is not the task in hand`;
      return isOfType(trail, record.seq, record.observation, 'observation')
        ? undefined
        : `record ${record.observation} is no observation`;
    case 'proposal':
    case 'refusal':
      return proposalFlaw(record, trail);
    case 'decision':
      return trail.stepOf(record) ? undefined : `record ${record.proposal} is no proposal that awaits a decision`;
    case 'decline':
      return trail.stepOf(record) ? undefined : `record ${record.proposal} is no proposal that awaits an approval`;
    case 'readback':
      return readbackFlaw(record, trail);
    case 'outcome':
      if (!isOpen(world, record.proposal, 'proposal')) return `record ${record.proposal} is no open proposal`;
      return record.readback === undefined || record.readback === trail.stepOf(record)?.readback?.seq
        ? undefined
        : `record ${record.readback} is not the readback of its action`;
    case 'result':
      return isOpen(world, record.task, 'intent') ? undefined : `record ${record.task} is no open task`;
    default:
      return undefined;
  }
}

/** Readers group records by their envelopes, so a false one would tell them another story than the audit has checked. */
function envelopeFlaw(record: LogRecord, { world }: Trail, attribution: Attribution): string | undefined {
  const { step } = attribution.envelopeOf(record);
  attribution.apply(record);
  // An approval for another robot has a code of its own.
  // A run may bring another robot into a fleet, which the trail then checks.
  const isJoining = record.type === 'run' && (world.site.fleet || record.site !== world.run.site);
  if (record.robot !== world.run.robot && record.type !== 'approval' && !isJoining)
    return `it names the robot "${record.robot}" in the log of "${world.run.robot}"`;
  const named = (id: number | undefined): string => (id === undefined ? 'no step' : `the step of record ${id}`);
  return record.step === step
    ? undefined
    : `its envelope names ${named(record.step)}, and it is part of ${named(step)}`;
}

/** Whether records refer to what they should, and a restart closes what the crash left open before it goes on. */
export function checkReferences({ findings }: PassContext): AuditPass {
  let leftOpen: number[] = [];
  let isClosed = false;
  let attribution: Attribution | undefined;
  return {
    family: 'authority',
    record(record, trail) {
      const { seq, type } = record;
      const { open } = trail.world;
      if (!attribution) {
        // A pass is not shown the record that opens the log.
        attribution = new Attribution();
        attribution.apply(trail.world.run);
      }
      const misfiled = envelopeFlaw(record, trail, attribution);
      const flaw = isClosed && type !== 'run' ? 'its run has been closed' : (flawOf(record, trail) ?? misfiled);
      if (flaw) findings.add('authority.reference', seq, `The ${type} in record ${seq} is out of place: ${flaw}.`);
      isClosed = type === 'close';

      if (type === 'run') leftOpen = [...open.keys()];
      if (type !== 'proposal' && type !== 'intent') return;
      const skipped = leftOpen.find((each) => open.has(each));
      leftOpen = [];
      if (skipped === undefined) return;
      const message = `Work goes on after a restart that has not closed the ${open.get(skipped)?.type} in record ${skipped}.`;
      findings.add('authority.recovery', seq, message);
    },
    finish({ world }) {
      for (const [seq, { type }] of world.open) findings.note(`The ${type} in record ${seq} has no end in the log.`);
    },
  };
}
