import { NotAllowedError, resetBody } from '../../loop/by-hand.ts';
import type { AuditPass, PassContext } from '../pass.ts';

const DEEDS = new Set(['reset', 'stocked', 'collected', 'reconcile']);

/** Whether those who lifted a latch, or reported on a carton, were allowed to. The same people may do both. */
export function checkPeople({ findings }: PassContext): AuditPass {
  return {
    family: 'authority',
    record(record, { world }) {
      if (!('by' in record) || !record.by || !DEEDS.has(record.type)) return;
      const { seq, type, by } = record;
      try {
        resetBody(world, by);
      } catch (error) {
        if (!(error instanceof NotAllowedError)) throw error;
        const message = `The ${type} record is by ${by.name} (${by.role}), and it takes an operator or a supervisor who may use ${world.run.robot}.`;
        findings.add('authority.identity', seq, message);
      }
    },
  };
}
