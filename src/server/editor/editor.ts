import { statSync } from 'node:fs';
import { Thread } from '../../../adapters/threads/thread.ts';
import { Refused } from '../refused.ts';
import type { Drafts } from './drafts.ts';

export interface EditorApi extends Pick<Drafts, 'begin' | 'takeStock' | 'check'> {
  open(path: string): void;
}

/** Holds the thread in which drafts of the site file are read, from the first one on. */
export class Editor {
  /** Of the site file. Absent if the site came from none. */
  path: string | undefined;
  #thread: Thread<EditorApi> | undefined;

  get thread(): Thread<EditorApi> {
    // A pipe cannot be read twice.
    if (this.path === undefined || !statSync(this.path, { throwIfNoEntry: false })?.isFile())
      throw new Refused('not-found', 'This server has no site file to draw on.');
    if (this.#thread?.isAlive) return this.#thread;
    const thread = new Thread<EditorApi>('editor-worker');
    thread.call('open', this.path).catch((error: unknown) => thread.end(String(error)));
    this.#thread = thread;
    return thread;
  }

  async close(): Promise<void> {
    this.path = undefined;
    await this.#thread?.end('the server is shutting down');
  }
}
