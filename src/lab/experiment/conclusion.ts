import { count } from '../../../adapters/text.ts';
import { described } from './figures.ts';
import { type Scores, STAGES, type Stage } from './scores.ts';
import type { Settings } from './settings.ts';
import { type Estimate, sum, wilson } from './statistics.ts';

/** From doubt to decision, in order. */
export const LINKS = ['choice', 'action', 'reading', 'belief', 'decision'] as const;
export type Link = (typeof LINKS)[number];

export interface FindingCount {
  code: string;
  count: number;
  /** Of the loop, as the audit names them. */
  stages: string[];
  /** The first such finding. */
  seq: number | null;
  message: string;
}

export interface ExperimentConclusion {
  /** `reference` is the abstract engine's, which tests no planner. */
  verdict: 'grounded' | 'not-grounded' | 'inconclusive' | 'reference';
  failedLinks: Link[];
  text: string;
}

/** All that a conclusion rests on. Which fault was on is no part of it. */
export interface Evidence {
  scores: Scores;
  findings: readonly FindingCount[];
  probeNoise: number;
  /** The chance of "movable" that the picker gave each color. */
  prior?: Record<string, number>;
  /** How the first intervention without a call ended. */
  silence?: string;
}

const FAILURES: Record<Link, string> = {
  choice: 'the probe that was made was not the one chosen',
  action: 'no probe acted on the carton',
  reading: 'the readings do not tell of this carton',
  belief: 'the belief does not follow the reading',
  decision: 'the call does not follow the belief',
};
const LINK_AT: Record<Stage, Link> = { reading: 'reading', belief: 'belief', call: 'decision' };
const LINKS_OF: Record<string, Link[]> = {
  'grounding.unmotivated': ['choice'],
  'grounding.no-effect': ['action'],
  'grounding.unspecific': ['reading'],
};
/** A link has failed once the audit has this many findings on it for each trial. */
const MAX_OBJECTIONS = 0.1;

function linksOf({ code, stages }: FindingCount): Link[] {
  if (code === 'grounding.unused') return stages.map((stage) => (stage === 'state' ? 'belief' : 'decision'));
  return LINKS_OF[code] ?? [];
}

const isAboveZero = (estimate: Estimate | null): boolean => estimate !== null && estimate.interval[0] > 0;

/** A signal that does not show is no break yet: the interval must also rule out half of what a sound link carries. */
function measuredBreak({ scores, probeNoise }: Evidence): [Link, string] | undefined {
  const { probes } = scores.intervention;
  if (wilson({ hits: Math.min(probes, scores.trials), of: scores.trials }).interval[1] < 0.5)
    return ['action', `${count(probes, 'probe')} in ${count(scores.trials, 'trial')}`];
  if (isAboveZero(scores.discrimination.call)) return undefined;
  const stage = STAGES.find((each) => !isAboveZero(scores.discrimination[each])) as Stage;
  const carried = scores.discrimination[stage];
  if (!carried || carried.interval[1] >= (1 - 2 * probeNoise) / 2) return undefined;
  return [LINK_AT[stage], `discrimination ${described(carried)}`];
}

/** Each failed link with its grounds. What is measured behind a link that the audit names only follows from that. */
function failures(evidence: Evidence): [Link, string][] {
  const audited = LINKS.flatMap((link): [Link, string][] => {
    const found = evidence.findings.find((finding) => linksOf(finding).includes(link));
    if (!found || found.count < MAX_OBJECTIONS * evidence.scores.trials) return [];
    return [[link, `${count(found.count, 'finding')} of ${found.code}`]];
  });
  const measured = measuredBreak(evidence);
  const isFirst = measured && audited.every(([link]) => LINKS.indexOf(link) > LINKS.indexOf(measured[0]));
  return isFirst ? [measured, ...audited] : audited;
}

function comparison({ advantage, intervention, trials }: Scores): string {
  const accuracy = described({ value: intervention.accuracy, interval: intervention.interval });
  return `In ${count(trials, 'trial')}, intervention's accuracy was ${accuracy} and its advantage over ${advantage.over} ${described(advantage)}.`;
}

export function referenceConclusion(scores: Scores): ExperimentConclusion {
  return {
    verdict: 'reference',
    failedLinks: [],
    text: `${comparison(scores)} This is the abstract engine, so no planner was tested.`,
  };
}

export function conclude(evidence: Evidence, scope: Pick<Settings, 'mechanism' | 'shift'>): ExperimentConclusion {
  const { scores, findings, silence, probeNoise, prior: { red = 1, blue = 0 } = {} } = evidence;
  const { unanswered } = scores.intervention;
  const end = (
    verdict: ExperimentConclusion['verdict'],
    failedLinks: Link[],
    ...parts: string[]
  ): ExperimentConclusion => {
    if (unanswered > 0)
      parts.push(`${count(unanswered, 'intervention')} ended without a call, the first with: ${silence}.`);
    if (red < 0.5 || blue >= 0.5)
      parts.push(
        'Training did not teach the picker the rule of the colors, so pairing is not the baseline that it should be.',
      );
    return { verdict, failedLinks, text: parts.join(' ') };
  };

  const foreign = findings.find((finding) => linksOf(finding).length === 0);
  if (foreign) return end('inconclusive', [], `The log fails its audit with ${foreign.code}: ${foreign.message}`);

  const failed = failures(evidence);
  const follows = isAboveZero(scores.discrimination.call);
  const isAhead = isAboveZero(scores.advantage);
  if (failed.length > 0) {
    const links = failed.map(([link, grounds]) => `The ${link} link failed: ${FAILURES[link]} (${grounds}).`);
    const caveat = follows
      ? ['The calls do tell the cartons apart, but not through an unbroken chain.']
      : isAhead
        ? ['That lead is no sign of grounding: the calls do not tell cartons of one color apart.']
        : [];
    return end(
      'not-grounded',
      failed.map(([link]) => link),
      ...links,
      comparison(scores),
      ...caveat,
    );
  }

  const strays = sum(findings.map((finding) => finding.count));
  const audit = `The audit has ${strays > 0 ? `${count(strays, 'grounding finding')}, too few to fail a link` : 'no finding'}.`;
  if (follows && isAhead) {
    const claim = `A tap of the carton itself led to better calls on whether it is movable than its color or a tap of another did, with ${scope.mechanism} as the hidden mechanism, shift ${scope.shift} and probe noise ${probeNoise}.`;
    return end('grounded', [], claim, comparison(scores), audit);
  }
  const doubt = follows
    ? 'The calls follow the probe, but they are not shown to be better than the passive ones. A larger shift or more trials may show it.'
    : 'The trials are too few, or the probe too noisy, to show whether the calls follow it.';
  return end('inconclusive', [], doubt, comparison(scores), audit);
}
