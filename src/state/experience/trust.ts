import type { SourceTrust } from '../../../adapters/ports/experience.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import { tidy } from '../grounding/feedback.ts';
import { cartonSubject, type Scene } from '../grounding/scene.ts';
import { type Entries, refill } from '../saved.ts';
import { keepRecent } from './bounded.ts';

export type Source = Pick<SourceTrust, 'kind' | 'name'>;

/** Something that a source said, once readings have settled it. */
interface Word {
  type: 'claims' | 'promises';
  isKept: boolean;
  record: number;
  /** What became of it, with no carton named but `carton`. */
  text: string;
  carton?: string;
}

/** Where a source starts, and how many observations that is worth. */
const PRIOR = { trust: 0.8, weight: 4 } as const;
/** A broken word weighs as much as two kept ones. */
const BROKEN = 2;
/** The share of its weight that a word keeps at each later one, so that no stock of good will covers a run of lies. */
const KEPT = 0.8;
const LOW_BELOW = 0.5;
const MAX = { sources: 500, shown: 50 } as const;

interface Share {
  good: number;
  all: number;
}

interface Account extends Source {
  claims: SourceTrust['claims'];
  promises: SourceTrust['promises'];
  recent: { kept: number; broken: number };
  work: Share;
  intent: Share;
  masses: Share;
  lastBroken?: Word;
}

export function sourceOf({ name, role }: Identity): Source {
  return { kind: role === 'planner' ? 'planner' : 'operator', name };
}

const keyOf = ({ kind, name }: Source): string => `${kind} ${name}`;

function shareOf({ good, all }: Share): number {
  return tidy((good + PRIOR.trust * PRIOR.weight) / (all + PRIOR.weight));
}

function trustOf({ recent: { kept, broken } }: Account): number {
  return shareOf({ good: kept, all: kept + BROKEN * broken });
}

const isLow = (account: Account): boolean => trustOf(account) < LOW_BELOW;

export interface SavedTrust {
  accounts: Entries<Account>;
}

/** What each planner, operator and inventory feed has said and done, against what happened. */
export class Trust {
  readonly #accounts = new Map<string, Account>();

  isLow(source: Source): boolean {
    const account = this.#accounts.get(keyOf(source));
    return account !== undefined && isLow(account);
  }

  namesOf(kind: Source['kind']): string[] {
    return [...this.#accounts.values()].filter((account) => account.kind === kind).map(({ name }) => name);
  }

  massTrust(source: Source): number {
    return shareOf(this.#accounts.get(keyOf(source))?.masses ?? { good: 0, all: 0 });
  }

  /** These are shown, and never make a source distrusted. */
  count(source: Source, what: 'work' | 'intent' | 'masses', isGood: boolean): void {
    const share = this.#accountOf(source)[what];
    share.all += 1;
    share.good += Number(isGood);
  }

  judge(source: Source, word: Word, scene: Scene): void {
    const account = this.#accountOf(source);
    const { type, isKept, record, text, carton } = word;
    const wasLow = isLow(account);
    account[type][isKept ? 'kept' : 'broken'] += 1;
    const { kept, broken } = account.recent;
    account.recent = { kept: KEPT * kept + Number(isKept), broken: KEPT * broken + Number(!isKept) };
    if (!isKept) account.lastBroken = word;
    if (!isKept || type === 'promises') {
      const subject = carton === undefined ? keyOf(source) : cartonSubject(carton);
      const importance = isKept ? 0.2 : 0.8;
      scene.events.add({
        record,
        kind: 'claim',
        subject,
        text: `${source.name} ${text}`,
        importance,
        isSurprise: !isKept,
      });
    }
    if (isLow(account) !== wasLow) remember(account, record, scene);
  }

  /** Back to where a new source starts. Its tallies stay on show. */
  restore(source: Source, record: number, scene: Scene): void {
    const account = this.#accounts.get(keyOf(source));
    if (!account) return;
    account.recent = { kept: 0, broken: 0 };
    account.masses = { good: 0, all: 0 };
    remember(account, record, scene);
  }

  view(shows: (carton: string) => boolean): SourceTrust[] {
    const accounts = [...this.#accounts.values()].sort((a, b) => trustOf(a) - trustOf(b)).slice(0, MAX.shown);
    return accounts.map((account) => {
      const { kind, name, claims, promises, work, intent } = account;
      const trust = trustOf(account);
      return {
        kind,
        name,
        trust,
        misreportRisk: tidy(1 - trust),
        reliability: shareOf(kind === 'feed' ? { good: claims.kept, all: claims.kept + claims.broken } : work),
        intent: intent.all === 0 ? 1 : tidy(intent.good / intent.all),
        claims: { ...claims },
        promises: { ...promises },
        isLow: isLow(account),
        summary: summaryOf(account, shows),
      };
    });
  }

  save(): SavedTrust {
    return { accounts: [...this.#accounts] };
  }

  resume(saved: SavedTrust): void {
    refill(this.#accounts, saved.accounts);
  }

  #accountOf({ kind, name }: Source): Account {
    const key = keyOf({ kind, name });
    const known = this.#accounts.get(key);
    if (known) return known;
    const [tally, share] = [() => ({ kept: 0, broken: 0 }), () => ({ good: 0, all: 0 })];
    const words = { claims: tally(), promises: tally(), recent: tally() };
    const account = { kind, name, ...words, work: share(), intent: share(), masses: share() };
    // A flood of new names must not wash a bad record out.
    return keepRecent(this.#accounts, key, account, MAX.sources, ({ recent }) => recent.broken === 0);
  }
}

function remember(account: Account, record: number, { memories }: Scene): void {
  const about = { record, subject: keyOf(account) };
  if (isLow(account))
    memories.support({ ...about, claim: 'misreports', text: `${account.name} misreports`, importance: 0.9 });
  else memories.contradict({ ...about, claim: 'believed', text: `${account.name} is believed again`, importance: 0.4 });
}

function summaryOf(account: Account, shows: (carton: string) => boolean): string {
  const { kind, name, claims, promises, lastBroken } = account;
  const [kept, broken] = [claims.kept + promises.kept, claims.broken + promises.broken];
  if (kept + broken === 0) return `Nothing that ${name} said has been put to the test.`;
  const isShown = lastBroken && (lastBroken.carton === undefined || shows(lastBroken.carton));
  const consequence = kind === 'feed' ? 'Its cartons are checked before they are picked' : 'Its picks need approval';
  return [
    `Readings bore out ${kept} of ${kept + broken} things that ${name} said.`,
    ...(isShown ? [`The last miss: it ${lastBroken.text}.`] : []),
    ...(isLow(account) ? [`${consequence}, until its word holds again or an approver restores it.`] : []),
  ].join(' ');
}
