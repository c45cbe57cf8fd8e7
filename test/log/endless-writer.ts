import { writeSync } from 'node:fs';
import { openLog } from '../../src/log/writer.ts';

// Appends until it is killed, and prints each record once the log has called it durable.
const writer = await openLog(process.argv[2], { segmentBytes: 3000, checkpointEveryRecords: 25 });
writer.append({ type: 'run', format: 1, key: writer.verifierKey });
if (writer.recovery) writer.append({ type: 'recovery', ...writer.recovery });
for (;;) {
  writer.append({ type: 'step' });
  const record = writer.append({ type: 'step', pid: process.pid });
  await writer.sync();
  writeSync(1, `${JSON.stringify(record)}\n`);
}
