import { isBeliedByScan } from '../../evidence/readback.ts';
import type { LogRecord } from '../../log/records/record.ts';
import { ARM } from '../../state/grounding/arm.ts';

/** What a record shows to be wrong with the robot itself. The next line would only send it out in that state again. */
export function distrustFrom(record: LogRecord): string | undefined {
  switch (record.type) {
    case 'effect':
      return record.cause === 'stuck' ? 'the robot does not move as it is told' : undefined;
    case 'observation':
      return record.readings.fit?.status === 'contradicted'
        ? "the scan does not bear out the robot's odometry or its pose"
        : undefined;
    case 'readback':
      return isBeliedByScan(record.checks) ? "the scan does not bear out the robot's odometry" : undefined;
    case 'belief':
      return record.after.rivals.actuatorFailed >= 1 - ARM.failed ? "the robot's arm has failed" : undefined;
    default:
      return undefined;
  }
}
