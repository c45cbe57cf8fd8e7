// The thread that works the decisions and beliefs of a long log out again. second-thread.ts starts it and feeds it.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Findings } from '../log/findings.ts';
import { LineBlock } from '../log/lines.ts';
import { RecordReader } from '../log/reader.ts';
import { isCostly, startPasses } from './lanes.ts';
import { type Line, Replay } from './replay.ts';
import type { Assignment, Verdicts } from './second-thread.ts';

const port = parentPort as MessagePort;
const { dir, policy, blockSeconds }: Assignment = workerData;
const findings = new Findings();
const { passes, whatIf } = startPasses({ dir, findings }, { policy });
// The main thread reports the gaps and malformed records that both threads meet.
const ownFindings = new Findings();
const replay = new Replay(passes.filter(isCostly), { dir, findings: ownFindings }, blockSeconds);
const reader = new RecordReader();

/** One at a time, so that the collector need not carry a whole block's records along. */
function* linesIn({ buffer }: Uint8Array): Generator<Line> {
  const block = new LineBlock(Buffer.from(buffer));
  while (block.advance()) {
    const line = block.line();
    const stored = reader.read(line);
    if (typeof stored !== 'string') yield { stored, bytes: line.length };
  }
}

function finish(): Verdicts {
  replay.finish();
  const gaveUp = ownFindings.list().filter(({ code }) => code.endsWith('.unchecked'));
  return { found: findings.contents(), gaveUp, policy: whatIf?.answer };
}

port.on('message', (bytes: Uint8Array | null) => {
  if (bytes) replay.take(linesIn(bytes));
  port.postMessage(bytes ? null : finish());
});
