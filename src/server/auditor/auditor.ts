import { type ChildProcess, spawn } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { entryArguments } from '../../../adapters/package.ts';
import type { AuditResult } from '../../audit/audit.ts';
import { Refused } from '../refused.ts';

export interface Question {
  dir: string;
  key: string;
  checkpoint: string;
}

export type Answer = { result: AuditResult } | { error: string };

interface Started {
  child: ChildProcess;
  ended: Promise<Answer>;
}

/** An audit can fill two cores, and a stop must not queue for one. */
function giveWay(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_LOW);
  } catch {
    // Where that is not allowed, the audit still runs.
  }
}

/** Audits in a process of its own. That is kept, since starting one halts every thread of the server for some ms. */
export class Auditor {
  #started: Started | undefined;
  #isClosed = false;

  /** One at a time. */
  async audit(question: Question): Promise<AuditResult> {
    if (this.#isClosed) throw new Refused('unavailable', 'The server is shutting down.');
    this.#started ??= this.#start();
    const { child, ended } = this.#started;
    const answered = new Promise<Answer>((resolve) => child.once('message', resolve));
    // A process that cannot be asked has ended, and `ended` says why.
    child.send(question, () => {});
    const answer = await Promise.race([answered, ended]);
    if ('error' in answer) throw new Refused('unavailable', `The audit did not finish: ${answer.error.slice(0, 500)}`);
    return answer.result;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#started?.child.kill();
    await this.#started?.ended;
  }

  #start(): Started {
    // V8 would let the heap grow to four times what is in use before collecting it.
    const args = ['--heap-growing-percent=20', ...entryArguments('auditor')];
    const child = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
    if (child.pid !== undefined) giveWay(child.pid);
    const ended = new Promise<Answer>((resolve) => {
      child.once('error', ({ message }) => resolve({ error: message }));
      child.once('exit', (code, signal) => resolve({ error: `its process ended with ${signal ?? code}` }));
    }).finally(() => {
      this.#started = undefined;
    });
    return { child, ended };
  }
}
