import { isMove } from '../../../adapters/ports/task.ts';
import type { AuditPass, PassContext } from '../pass.ts';

/** An order's result follows its task at once, or else at the next start. */
const REMEMBERED = 10_000;

/** A pick that an order's sender was told is verified must rest on a verified task of its own. */
export function checkOrderResults({ findings }: PassContext): AuditPass {
  const delivered = new Map<number, string>();
  return {
    family: 'authority',
    record(record, { task }) {
      if (record.type === 'result' && record.outcome === 'verified' && task?.seq === record.task && isMove(task)) {
        delivered.set(task.seq, JSON.stringify([task.carton, task.bay]));
        if (delivered.size > REMEMBERED) delivered.delete(delivered.keys().next().value as number);
      }
      if (record.type !== 'orderResult' || record.outcome !== 'verified') return;
      const isSupported = delivered.get(record.task ?? -1) === JSON.stringify([record.carton, record.bay]);
      delivered.delete(record.task ?? -1);
      if (!isSupported)
        findings.add(
          'authority.unsupported',
          record.seq,
          "An order's pick is called verified, but no task of its own was.",
        );
    },
  };
}
