import type { GroundingView } from '../../../adapters/ports/grounding.ts';
import { Findings } from '../../log/findings.ts';
import { LineStream } from '../../log/lines.ts';
import { parseRecord } from '../../log/record.ts';
import { groundingView } from '../../state/grounding/view.ts';
import type { AuditPass } from '../pass.ts';
import { type Line, Replay } from '../replay.ts';
import { type Audited, isDamaged } from './reading.ts';

/** What the picker had learned by the end of the log, rebuilt within the audit's bounds. A damaged log gives nothing. */
export async function learnedIn(dir: string, audit: Audited, carton?: string): Promise<GroundingView | undefined> {
  if (isDamaged(audit)) return undefined;
  let learned: GroundingView | undefined;
  const atTheEnd: AuditPass = {
    family: 'grounding',
    record() {},
    finish({ world }) {
      learned = groundingView(world.grounding, undefined, { carton });
    },
  };
  const replay = new Replay([atTheEnd], { dir, findings: new Findings() });
  let left = audit.records;
  for await (const block of new LineStream(dir)) {
    const lines: Line[] = [];
    for (; left > 0 && block.advance(); left -= 1) {
      const line = block.line();
      const stored = parseRecord(line);
      if (typeof stored === 'string') return undefined;
      lines.push({ stored, bytes: line.length });
    }
    replay.take(lines);
    if (left === 0) break;
  }
  replay.finish();
  return replay.isWhole ? learned : undefined;
}
