import type { LogRecord } from '../../log/records/record.ts';
import { NotAllowedError, operator } from '../../state/permission.ts';
import type { AuditPass, PassContext } from '../pass.ts';

const DEEDS: Partial<Record<LogRecord['type'], string>> = {
  reset: 'reset the robot',
  service: 'take a robot out of service, or bring it back',
  stocked: 'report a stocked carton',
  collected: 'report a collected carton',
  reconcile: 'reconcile a carton',
  decline: 'decline an action',
  twinControl: 'change the twin',
};

/** Whether those who lifted a latch, reported on a carton, or otherwise stepped in, were allowed to. */
export function checkPeople({ findings }: PassContext): AuditPass {
  return {
    family: 'authority',
    record(record, { world }) {
      const act = DEEDS[record.type];
      try {
        if (act && 'by' in record && record.by) operator(world, record.by, act);
      } catch (error) {
        if (!(error instanceof NotAllowedError)) throw error;
        findings.add('authority.identity', record.seq, `The ${record.type} record does not count: ${error.message}`);
      }
    },
  };
}
