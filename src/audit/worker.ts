// The thread that judges the decisions of a long log again. second-thread.ts starts it and feeds it.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Findings } from '../log/findings.ts';
import { LineBlock } from '../log/lines.ts';
import { parseRecord } from '../log/record.ts';
import { judgesAgain, startPasses } from './lanes.ts';
import { Replay } from './replay.ts';
import type { Assignment, Verdicts } from './second-thread.ts';

const port = parentPort as MessagePort;
const { dir, policy, blockSeconds }: Assignment = workerData;
const findings = new Findings();
const { passes, whatIf } = startPasses({ dir, findings }, { policy });
// The main thread reports the gaps and malformed records that both threads meet.
const ownFindings = new Findings();
const replay = new Replay(passes.filter(judgesAgain), { dir, findings: ownFindings }, blockSeconds);

function take({ buffer }: Uint8Array): void {
  const block = new LineBlock(Buffer.from(buffer));
  while (block.advance()) {
    const line = block.line();
    const record = parseRecord(line);
    if (typeof record !== 'string') replay.add(record, line.length);
  }
  replay.flush();
}

function finish(): Verdicts {
  replay.finish();
  const gaveUp = ownFindings.list().filter(({ code }) => code.endsWith('.unchecked'));
  return { found: findings.contents(), gaveUp, policy: whatIf?.answer };
}

port.on('message', (bytes: Uint8Array | null) => {
  if (bytes) take(bytes);
  port.postMessage(bytes ? null : finish());
});
