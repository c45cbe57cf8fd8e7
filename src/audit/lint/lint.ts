import { statSync } from 'node:fs';
import { readSource } from '../../../adapters/files/document.ts';
import type { LoadedSite } from '../../../adapters/files/site.ts';
import type { Source } from '../../../adapters/files/source.ts';
import { type Flaw, type LintFinding, warning } from './finding.ts';
import { limitFlaws } from './limits.ts';
import { maskFlaws } from './masks.ts';
import { bayOverlaps, cartonFlaws, rackOverlaps, robotFlaws } from './placement.ts';
import { reachFlaws } from './reach.ts';

export interface LintResult {
  /** No errors. There may be warnings. */
  ok: boolean;
  site: string;
  errors: number;
  warnings: number;
  /** Errors first. */
  findings: LintFinding[];
}

const LOADER_WARNINGS: [RegExp, string, string][] = [
  [/which is not enforced\.$/, 'zone.unenforced', 'Enforce it elsewhere, or add a zone of your own in its place.'],
  [/^/, 'file.doubtful', 'Check that this is meant.'],
];

/** The loader words its warnings as `file:line:column: key: cause`. */
function loaderFlaw(text: string): Flaw {
  const [, place, subject = 'file', message = text] = /^(.*?:\d+:\d+): (.*?): (.*)$/s.exec(text) ?? [];
  const [, code, remedy] = LOADER_WARNINGS.find(([pattern]) => pattern.test(text)) as [RegExp, string, string];
  return { ...warning(code, { subject }, message, remedy), ...(place && { place }) };
}

/** A pipe cannot be read twice, so its findings get no line numbers. */
function sourceOf(path: string): Source | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readSource(path) : undefined;
}

/** All that is wrong with a site that loads. `read` gives the file in which its findings are placed. */
export function lintSite(loaded: LoadedSite, read: typeof sourceOf = sourceOf): LintResult {
  const { site, path } = loaded;
  const misplaced = [...cartonFlaws(site)];
  const flaws = [
    ...limitFlaws(loaded),
    ...loaded.warnings.map(loaderFlaw),
    ...maskFlaws(site),
    ...robotFlaws(site),
    ...misplaced,
    ...bayOverlaps(site),
    ...rackOverlaps(site),
    ...reachFlaws(site, new Set(misplaced.map(({ subject }) => subject))),
  ];
  const source = flaws.length > 0 ? read(path) : undefined;
  const findings = flaws
    .map(({ key, ...flaw }) => ({ place: [path, ...((key && source?.position(key)) ?? [])].join(':'), ...flaw }))
    .sort((a, b) => a.severity.localeCompare(b.severity));
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  return { ok: errors === 0, site: site.name, errors, warnings: findings.length - errors, findings };
}
