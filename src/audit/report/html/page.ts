import { createHash } from 'node:crypto';
import { basename, resolve } from 'node:path';
import { VERSION } from '../../../../adapters/package.ts';
import type { GroundingView } from '../../../../adapters/ports/grounding.ts';
import { count } from '../../../../adapters/text.ts';
import { clipped } from '../../../state/describe.ts';
import type { AuditResult } from '../../audit.ts';
import { type Content, Markup, markup } from '../../drawing/markup.ts';
import type { Reading } from '../reading.ts';
import { describeChange, shortTime } from '../text.ts';
import { answers } from './answers.ts';
import type { Collector } from './collect.ts';
import { beliefSection, claimSection, experienceSection } from './grounding.ts';
import { table } from './parts.ts';
import { replay } from './replay.ts';
import { SCRIPT } from './script.ts';
import { actionSection, eventSection, predictionSection, recordLink, summarySection, taskSection } from './sections.ts';
import { STYLE } from './style.ts';

export interface Report {
  dir: string;
  audit: AuditResult;
  reading: Reading;
  collected: Collector;
  /** Absent if the state at the end of the log cannot be rebuilt. */
  learned: GroundingView | undefined;
  /** In words; empty if there is none. */
  filter: string;
}

const allowed = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

/** Even a slip in escaping could then neither run a script nor make a request. */
const POLICY = `default-src 'none'; base-uri 'none'; form-action 'none'; script-src ${allowed(SCRIPT)}; style-src ${allowed(STYLE)}`;

function facts({ dir, audit, reading: { summary }, collected, filter }: Report): Markup {
  const { resimulated } = audit;
  const rows: [string, Content][] = [
    ['Log', markup`<code>${basename(resolve(dir))}</code>`],
    ['Site', collected.site && clipped(collected.site.name)],
    ['Robot', [...collected.sources].join('; ')],
    ['Period', summary.from && summary.to && clipped(`${shortTime(summary.from)} to ${shortTime(summary.to)} UTC`)],
    ['Checked', `${count(audit.records, 'record')}, for ${audit.checked.join(', ')}`],
    ['Checkpoint', audit.signedBy ? markup`signed by <code>${audit.signedBy}</code>` : 'signed by no trusted key'],
    [
      'Run again',
      resimulated &&
        `The twin reproduced ${count(resimulated.effects, 'effect')} and ${count(resimulated.observations, 'observation')}.`,
    ],
    ['Shows', filter && `only ${filter}. The verdict and the findings are of the whole log.`],
  ];
  return markup`<dl class="card">${rows.map(([name, value]) => value && markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

function findingSection({ audit: { findings, notes }, collected }: Report): Markup {
  const rows = findings.map(({ code, seq, message }) => [
    markup`<code>${code}</code>`,
    seq !== null && recordLink(collected, seq),
    message,
  ]);
  const noted = markup`<div class="card notes"><h3>Notes</h3><ul>${notes.map((note) => markup`<li>${note}</li>`)}</ul></div>`;
  return markup`<div class="card">${table(['Code', 'Record', 'Finding'], rows)}</div>${notes.length > 0 && noted}`;
}

function policySection(
  { decisions, changed, changes }: NonNullable<AuditResult['policy']>,
  collected: Collector,
): Markup {
  const rows = changes.map(({ seq, action, was, would, violations }) => [
    recordLink(collected, seq),
    action,
    was,
    would,
    clipped(violations.map(({ message }) => message).join('; ')),
  ]);
  const rest = changed > changes.length && ` The first ${changes.length} are listed.`;
  return markup`<div class="card"><p class="quiet">${changed} of ${count(decisions, 'verdict')} would differ.${rest}</p>${rows.length > 0 && table(['Record', 'Action', 'Was', 'Would be', 'Why'], rows)}</div>`;
}

/** One HTML file that needs nothing else. */
export function reportPage(report: Report): string {
  const { audit, reading, collected, learned } = report;
  const unknown = markup`<div class="card quiet">Not known: the state at the end of this log cannot be rebuilt.</div>`;
  const sections: [string, string, Markup][] = [
    ['findings', 'Findings', findingSection(report)],
    ['summary', 'Summary', summarySection(reading.summary, collected)],
    ['replay', 'Routes and timeline', replay(collected)],
    ['tasks', 'Tasks', taskSection(collected)],
    ['claims', 'Grounding claims', claimSection(collected)],
    ['beliefs', 'Beliefs and memories', learned ? beliefSection(learned, collected) : unknown],
    ['experience', 'Calibration and trust', learned ? experienceSection(learned.experience) : unknown],
    ['predictions', 'Predicted against observed', predictionSection(collected)],
    ['actions', 'Actions', actionSection(collected)],
    ['events', 'Other events', eventSection(collected)],
  ];
  const changeRows = reading.changes.map((each) => [each.seq, describeChange(each), each.loosens && 'may loosen']);
  if (changeRows.length > 0)
    sections.splice(1, 0, [
      'changes',
      'Changes of the site',
      markup`<div class="card">${table(['>Record', 'Change', 'Rules'], changeRows)}</div>`,
    ]);
  if (audit.policy) sections.splice(1, 0, ['policy', 'Under the other policy', policySection(audit.policy, collected)]);
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${audit.ok ? 'Passed' : 'Failed'}: pickbridge audit of ${basename(resolve(report.dir))}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header>
<h1>pickbridge audit report</h1>
${answers(audit, reading, collected)}
${[...reading.caveats, ...collected.caveats()].map((caveat) => markup`<p class="alert">${caveat}</p>`)}
${facts(report)}
<nav aria-label="Sections">${sections.map(([id, title]) => markup`<a href="#${id}">${title}</a>`)}</nav>
</header>
<main>
${sections.map(([id, title, content]) => markup`<section id="${id}"><h2>${title}</h2>\n${content}</section>\n`)}
</main>
<footer>Written by pickbridge ${VERSION}. This page is not signed: the log is the evidence, and “pickbridge audit” checks it again.</footer>
<script type="module">${new Markup(SCRIPT)}</script>
</body>
</html>
`.text;
}
