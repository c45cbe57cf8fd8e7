import { InputError } from '../../../adapters/input-error.ts';
import { count } from '../../../adapters/text.ts';
import type { Site } from '../../../safety/schema/site.ts';
import type { RecordOf } from '../../log/records/record.ts';
import { siteWithinLimits } from '../limits.ts';
import { type Change, changesBetween } from './site-changes.ts';

/** `seq` is the record of the first run on the changed site. */
export type SiteChange = Change & { seq: number };

/** So many that loosen are listed, and as many others. */
const MAX_LISTED = 1000;

/** Follows a log's runs for changes of site or policy. */
export class Changes {
  readonly listed: SiteChange[] = [];
  readonly #dir: string;
  readonly #counts = { loosening: 0, others: 0 };
  #last: { run: RecordOf<'run'>; site?: Site } | undefined;
  #fault: string | undefined;

  constructor(dir: string) {
    this.#dir = dir;
  }

  note(run: RecordOf<'run'>): void {
    const last = this.#last;
    if (last?.run.site === run.site) return;
    this.#last = { run };
    if (!last) return;
    try {
      this.#last.site = siteWithinLimits(this.#dir, run);
      for (const change of changesBetween(last.site ?? siteWithinLimits(this.#dir, last.run), this.#last.site)) {
        const kind = change.loosens ? 'loosening' : 'others';
        this.#counts[kind] += 1;
        if (this.#counts[kind] <= MAX_LISTED) this.listed.push({ seq: run.seq, ...change });
      }
    } catch (error) {
      if (!(error instanceof InputError || error instanceof RangeError)) throw error;
      this.#fault ??= `The site changed at record ${run.seq}, in a way that cannot be read: ${error.message}`;
    }
  }

  caveats(): string[] {
    const { loosening, others } = this.#counts;
    const left = loosening + others - this.listed.length;
    const unlisted = `Not listed: ${count(left, 'change')} of the site. In all, ${loosening} may loosen it.`;
    return [...(this.#fault ? [this.#fault] : []), ...(left > 0 ? [unlisted] : [])];
  }
}
