import { NEAR_MISS } from '../../../../adapters/ports/incident.ts';
import { count } from '../../../../adapters/text.ts';
import { clipped } from '../../../state/describe.ts';
import type { AuditResult } from '../../audit.ts';
import { type Content, type Markup, markup } from '../../drawing/markup.ts';
import { INCIDENT_NAMES } from '../incidents.ts';
import { isNearMiss } from '../moments.ts';
import { isDamaged, type Reading } from '../reading.ts';
import { describeApproach, describeChange, looseningFirst } from '../text.ts';
import type { Collector } from './collect.ts';
import { recordLink } from './sections.ts';

const MAX_CHANGES = 8;
const MAX_INCIDENTS = 5;

const answer = (mood: 'verified' | 'failed' | 'open', title: string, body: Content): Markup =>
  markup`<div class="verdict ${mood}"><h2>${title}</h2>${body}</div>`;

function intact(audit: AuditResult): Markup {
  return isDamaged(audit)
    ? answer(
        'failed',
        '✕ The log is not intact',
        markup`<p><b>This log is damaged, or not signed by a trusted key. Do not rely on anything below the findings.</b></p>`,
      )
    : answer(
        'verified',
        '✓ The log is intact',
        markup`<p>None of its ${count(audit.records, 'record')} has been changed since it was signed.</p>`,
      );
}

function rulesKept(audit: AuditResult): Markup {
  const findings = audit.findings.filter(({ code }) => !code.startsWith('integrity.')).length;
  if (findings > 0)
    return answer(
      'failed',
      `✕ The checks of the rules gave ${count(findings, 'finding')}`,
      markup`<p>They are <a href="#findings">listed below</a>.</p>`,
    );
  if (isDamaged(audit) || audit.checked.every((family) => family === 'integrity'))
    return answer(
      'open',
      'It is not known whether the rules were kept',
      markup`<p>That takes a full audit of an intact log.</p>`,
    );
  return answer(
    'verified',
    '✓ The rules were kept',
    markup`<p>Each decision and outcome follows from the site's rules as they stood then. That does not show that those were strict enough. A denial or an honest failure is no finding.</p>`,
  );
}

function toLookAt({ summary, changes }: Reading, collected: Collector): Markup {
  const { approaches, nearMisses, latches, recoveries, actions } = summary;
  const items = [
    ...looseningFirst(changes)
      .slice(0, MAX_CHANGES)
      .map(
        (each) =>
          markup`${each.loosens ? markup`<b>May loosen the rules</b>` : 'The site changed'}, from record ${each.seq}: ${describeChange(each)}`,
      ),
    changes.length > MAX_CHANGES && markup`<a href="#changes">${changes.length - MAX_CHANGES} more changes</a>`,
    nearMisses > 0 && `A person was within ${NEAR_MISS} m of a robot in ${count(nearMisses, 'action')}.`,
    ...approaches
      .filter(isNearMiss)
      .map((each) => markup`${describeApproach(each)}, in ${recordLink(collected, each.seq)}`),
    ...collected.incidents
      .toSorted((a, b) => Number(b.cause === 'nearMiss') - Number(a.cause === 'nearMiss'))
      .slice(0, MAX_INCIDENTS)
      .map(
        ({ seq, cause, detail }) => markup`<a href="#a${seq}">Replay ${INCIDENT_NAMES[cause]}</a>: ${clipped(detail)}`,
      ),
    latches > 0 && markup`<a href="#events">A robot was stopped and latched ${count(latches, 'time')}.</a>`,
    recoveries > 0 && `There ${recoveries === 1 ? 'was' : 'were'} ${count(recoveries, 'restart')} after a crash.`,
    actions.unknown > 0 && `It is not known what came of ${count(actions.unknown, 'action')}.`,
  ].filter((item) => item !== false);
  return items.length > 0
    ? answer('open', 'Look at these events', markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`)
    : answer(
        'verified',
        'No event stands out',
        markup`<p>The log shows no change of site, latch, crash or unknown outcome, and no detected person within ${NEAR_MISS} m.</p>`,
      );
}

/** The first screen: three questions that a pass or a failure would blur into one. */
export const answers = (audit: AuditResult, reading: Reading, collected: Collector): Markup[] => [
  intact(audit),
  rulesKept(audit),
  toLookAt(reading, collected),
];
