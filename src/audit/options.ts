import type { Policy } from '../../safety/schema/policy.ts';
import type { LogRecord } from '../log/records/record.ts';
import type { PassFactory } from './pass.ts';

export interface AuditOptions {
  /** The verifier keys to trust, in place of the local ones. A key that the log names is never trusted for that. */
  keys?: readonly string[];
  /** A checkpoint that was kept outside the log: its bytes, its path, or `-` for standard input. */
  checkpoint?: string | Buffer;
  /** The addresses of witnesses to ask what they have seen of this log. */
  witnesses?: readonly string[];
  /** The keys of witnesses that must have cosigned the whole log. */
  witnessKeys?: readonly string[];
  integrityOnly?: boolean;
  /** Also answers which verdicts this policy would have changed. */
  policy?: Policy;
  /** Also runs a twin's log again from its seed. */
  resimulate?: boolean;
  /** Run in place of `PASSES`. */
  passes?: readonly PassFactory[];
  /** How long the checks may take over one block of the log. */
  blockSeconds?: number;
  /** Gets each record that the checks get. In a log without findings, that is every record. */
  onRecord?: (record: LogRecord) => void;
  /** The built worker, to run the costly checks in a second thread however short the log is. */
  worker?: URL;
}
