import type { Check } from '../../../../adapters/ports/planner.ts';
import { holds } from '../../../../adapters/ports/planner.ts';
import type { RecordOf } from '../../../log/records/record.ts';
import { clipped, describeAction, describeTask, figure } from '../../../state/describe.ts';
import { type Content, type Markup, markup } from '../../drawing/markup.ts';
import type { ActionEntry } from '../entries.ts';
import { INCIDENT_NAMES, momentsOf } from '../incidents.ts';
import { describeAgreement, describeReading, type Line } from '../lines.ts';
import { tell } from '../story.ts';
import { type Ending, endingOf } from '../summary.ts';
import { shortTime } from '../text.ts';

/** Each has a sign of its own, so that none is told by colour alone. */
const SIGNS: Record<Ending, string> = {
  verified: '✓',
  failed: '✕',
  refused: '⊘',
  abstained: '–',
  unknown: '?',
  open: '…',
};
const MAX_CHECKS = 20;

export function badge(ending: Ending, text: string = ending): Markup {
  return markup`<span class="badge ${ending}"><span aria-hidden="true">${SIGNS[ending]}</span> ${text}</span>`;
}

export const card = (title: string, content: Content): Markup =>
  markup`<div class="card"><h3>${title}</h3>${content}</div>`;

/** It scrolls by itself on a narrow screen. A heading that begins with `>` is of a column of numbers. */
export function table(headings: readonly string[], rows: readonly Content[][], ifEmpty = 'None.'): Markup {
  if (rows.length === 0) return markup`<p class="quiet">${ifEmpty}</p>`;
  const align = (column: number): Content => headings[column]?.startsWith('>') && markup` class="number"`;
  const head = headings.map((text, column) => markup`<th scope="col"${align(column)}>${text.replace(/^>/, '')}</th>`);
  const body = rows.map(
    (row) => markup`<tr>${row.map((cell, column) => markup`<td${align(column)}>${cell}</td>`)}</tr>\n`,
  );
  return markup`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

/** How far the reading is from the prediction, in tolerances. */
export function deviation({ predicted, observed, tolerance }: Check): number {
  if (observed === null) return Infinity;
  const off = Number(observed) - Number(predicted);
  return off === 0 ? 0 : off / tolerance;
}

/** The band is the tolerance around the prediction, and the mark is the reading. */
function gauge(check: Check): Content {
  if (!(check.tolerance > 0) || check.observed === null) return markup`<span class="gauge"></span>`;
  const x = (40 + 18 * Math.max(-2, Math.min(2, deviation(check)))).toFixed(1);
  return markup`<svg class="gauge" viewBox="0 0 80 14" aria-hidden="true"><path class="axis" d="M2 7H78"/><path class="band" d="M22 2H58V12H22z"/><path class="axis" d="M40 2V12"/><circle cx="${x}" cy="7" r="3.5"/></svg>`;
}

export function checkCells(check: Check): Content[] {
  const { predicted, observed, tolerance } = check;
  return [
    markup`${describeReading(predicted)}${tolerance > 0 && markup` <span class="quiet">± ${describeReading(tolerance)}</span>`}`,
    describeReading(observed),
    markup`<span class="agreement">${gauge(check)}${badge(holds(check) ? 'verified' : observed === null ? 'unknown' : 'failed', describeAgreement(check))}</span>`,
  ];
}

function checkTable(checks: readonly Check[]): Markup {
  const rows = checks
    .slice(0, MAX_CHECKS)
    .map((check) => [
      markup`${clipped(check.quantity)} <span class="quiet">by ${check.source}</span>`,
      ...checkCells(check),
    ]);
  return table(['Quantity', '>Predicted', '>Observed', 'Agreement'], rows);
}

export function lineText({ text, details }: Line): Markup {
  return markup`${text}${details.map((detail) => markup`<small>${detail}</small>`)}`;
}

export function actionBlock(entry: ActionEntry, findings: readonly string[]): Markup {
  const { seq, time, task, proposal, readback } = entry;
  const steps = tell(entry).map((line) => {
    const words = lineText(line.type === 'readback' ? { ...line, details: [] } : line);
    return markup`<dt>${line.type} <span class="quiet">#${line.seq}</span></dt><dd>${words}</dd>`;
  });
  const purpose =
    task && markup`<dt>task <span class="quiet">#${task.seq}</span></dt><dd>${clipped(describeTask(task))}</dd>`;
  const flag = findings.length > 0 && markup` <span class="badge finding">! finding</span>`;
  return markup`<details class="action" id="a${seq}"><summary><span class="seq">#${seq}</span> <time>${clipped(shortTime(time))}</time> <span class="what">${clipped(describeAction(proposal.action))}</span> <span class="how">${flag} ${badge(endingOf(entry))}</span></summary><div class="body">${findings.map((text) => markup`<p class="alert">${text}</p>`)}<dl>${purpose}${steps}</dl>${readback && checkTable(readback.checks)}</div></details>\n`;
}

/** The samples that have a scan are enough for a table. The log has the rest. */
export function incidentBlock(incident: RecordOf<'incident'>): Markup {
  const { seq, time, robot, cause, detail, at } = incident;
  const rows = momentsOf(incident)
    .filter(({ sample }, index) => sample.scan ?? index === 0)
    .map(({ sample: { at: then, speed, people = [], force, monitor } }) => [
      figure(then - at, 1),
      speed !== undefined && figure(speed, 2),
      people.length > 0 &&
        figure(
          people.reduce((least, [x, y]) => Math.min(least, Math.hypot(x, y)), Infinity),
          2,
        ),
      force && figure(force[0], 0),
      monitor && clipped(monitor),
    ]);
  const readings = table(['>At (s)', '>m/s', '>Person (m)', '>Push (N)', 'Monitor'], rows);
  return markup`<details class="action" id="a${seq}"><summary><span class="seq">#${seq}</span> <time>${clipped(shortTime(time))}</time> <span class="what">${clipped(`the seconds around ${INCIDENT_NAMES[cause]} of ${robot}`)}</span> <span class="how"><span class="badge">incident</span></span></summary><div class="body"><p>${clipped(detail)}</p>${readings}<small>A person's distance is from centre to centre here.</small></div></details>\n`;
}
