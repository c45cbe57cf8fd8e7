import { AUTHORITY_VERSION } from '../../safety/decide.ts';
import type { World } from '../state/world.ts';

/** The rules that a later version added or tightened, by the last version without the change. */
const CHANGED_AFTER: Record<number, readonly string[]> = {
  1: ['state.localization', 'speed.raised', 'speed.zone', 'force.approval', 'force.unmeasured', 'collision.person'],
};

/**
 * Whether the run in hand was judged by released rules that are not today's. What today's make of it otherwise is then a
 * note. Rules never go back within a log, so an earlier version after a later one earns no such allowance.
 */
export function isUnderEarlierRules({ run, latestRules }: World): boolean {
  return run.authority < AUTHORITY_VERSION && run.authority === latestRules && run.authority in CHANGED_AFTER;
}

export function hasChangedSince(version: number, rule: string): boolean {
  return Object.entries(CHANGED_AFTER).some(([last, rules]) => Number(last) >= version && rules.includes(rule));
}

export function earlierRulesNote(seq: number, { run }: World, what: string): string {
  return `Record ${seq} was sound under version ${run.authority} of the rules, and today's would judge it otherwise: ${what}`;
}
