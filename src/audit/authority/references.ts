import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { described, difference } from '../difference.ts';
import type { AuditPass, PassContext } from '../pass.ts';
import type { Trail } from '../trail.ts';

function isOfType(trail: Trail, from: number, seq: number, type: LogRecord['type']): boolean {
  return seq < from && (trail.typeAt(seq) ?? type) === type;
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
      if (world.open.get(record.proposal) !== 'proposal') return `record ${record.proposal} is no open proposal`;
      return record.readback === undefined || record.readback === trail.stepOf(record)?.readback?.seq
        ? undefined
        : `record ${record.readback} is not the readback of its action`;
    case 'result':
      return world.open.get(record.task) === 'intent' ? undefined : `record ${record.task} is no open task`;
    default:
      return undefined;
  }
}

/** Whether records refer to what they should, and a restart closes what the crash left open before it goes on. */
export function checkReferences({ findings }: PassContext): AuditPass {
  let leftOpen: number[] = [];
  let isClosed = false;
  return {
    family: 'authority',
    record(record, trail) {
      const { seq, type } = record;
      const { open } = trail.world;
      const flaw = isClosed && type !== 'run' ? 'its run has been closed' : flawOf(record, trail);
      if (flaw) findings.add('authority.reference', seq, `The ${type} in record ${seq} is out of place: ${flaw}.`);
      isClosed = type === 'close';

      if (type === 'run') leftOpen = [...open.keys()];
      if (type !== 'proposal' && type !== 'intent') return;
      const skipped = leftOpen.find((each) => open.has(each));
      leftOpen = [];
      if (skipped === undefined) return;
      const message = `Work goes on after a restart that has not closed the ${open.get(skipped)} in record ${skipped}.`;
      findings.add('authority.recovery', seq, message);
    },
    finish({ world }) {
      for (const [seq, type] of world.open) findings.note(`The ${type} in record ${seq} has no end in the log.`);
    },
  };
}
