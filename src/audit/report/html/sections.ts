import { count } from '../../../../adapters/text.ts';
import { clipped, describeSubject, describeTask, figure } from '../../../state/describe.ts';
import { type Content, type Markup, markup } from '../../drawing/markup.ts';
import type { Ending, Summary } from '../summary.ts';
import { breakdown, shortTime, total } from '../text.ts';
import { describeTrial, nameOf } from '../words.ts';
import type { Collector } from './collect.ts';
import { badge, card, checkCells, lineText, table } from './parts.ts';

/** A record's number, as a link if the page shows its action. */
export function recordLink({ actionOf }: Collector, seq: number): Markup {
  return actionOf.has(seq) ? markup`<a href="#a${actionOf.get(seq)}">#${seq}</a>` : markup`#${seq}`;
}

const when = (time: string): Markup => markup`<time>${clipped(shortTime(time))}</time>`;

function endings(counts: Record<Ending, number>): Content {
  const badges = (Object.entries(counts) as [Ending, number][])
    .filter(([, amount]) => amount > 0)
    .map(([ending, amount]) => [badge(ending, breakdown({ [ending]: amount })), ' ']);
  return markup`<b>${total(counts).toLocaleString('en-US')}</b>${badges}`;
}

export function summarySection(summary: Summary, collected: Collector): Markup {
  const { tasks, actions, verdicts, approvals, refusals, denials, closest, peakForces, peakSpeed, holds } = summary;
  const inAction = ({ seq, action }: { seq: number; action: string }): Markup =>
    markup`${recordLink(collected, seq)} ${clipped(action)}`;
  const denialRows = denials.map(({ rule, count: times, firstSeq }) => [
    markup`<code>${clipped(rule)}</code>`,
    times,
    recordLink(collected, firstSeq),
  ]);
  const forceRows = Object.entries(peakForces).map(([force, peak]) => [
    force,
    `${peak.value.toFixed(1)} N`,
    peak.permitted === null ? 'no arm motion' : `${peak.permitted.toFixed(1)} N`,
    inAction(peak),
  ]);
  const closestRows = closest.map((each) => [`${each.value.toFixed(2)} m`, inAction(each)]);
  const holdRows = holds.map(({ cause, count: times, seconds }) => [clipped(cause), times, `${seconds.toFixed(1)} s`]);
  const others = [
    approvals > 0 && `; ${count(approvals, 'approval')}`,
    refusals > 0 && `; ${refusals} outside the permitted context`,
  ];
  return markup`<div class="grid tiles">
${card('Tasks', endings(tasks))}
${card('Actions', endings(actions))}
${card('Denied', markup`<b>${verdicts.deny.toLocaleString('en-US')}</b>Verdicts: ${breakdown(verdicts)}${others}`)}
${card('Driven', markup`<b>${Math.round(summary.metresDriven).toLocaleString('en-US')} m</b>${peakSpeed && `At up to ${figure(peakSpeed.value)} m/s`}`)}
</div><div class="grid">
${card('Denials by rule', table(['Rule', '>Proposals', 'First'], denialRows))}
${card('Holds by the monitor', table(['Cause', '>Times', '>In all'], holdRows))}
${card('Closest approaches', table(['>Gap in the scan', 'Action'], closestRows, 'The scan showed nothing within 1 m of the moving robot.'))}
${card('Peak forces', table(['Force', '>Measured', '>Permitted', 'Action'], forceRows, 'None measured.'))}
</div>`;
}

export function taskSection(collected: Collector): Markup {
  const rows = collected.tasks.map(({ seq, time, intent, result }) => [
    recordLink(collected, seq),
    when(time),
    intent.trial
      ? markup`Is ${clipped(describeSubject(intent))} movable?<small>${describeTrial(intent.trial)}</small>`
      : markup`${clipped(describeTask(intent))}<small>“${clipped(intent.text)}”</small>`,
    markup`${nameOf(intent.identity)}<small>${intent.identity.role}, planner ${clipped(intent.planner)}</small>`,
    badge(result?.outcome ?? 'open', result?.call && `called ${result.call}`),
    clipped(result?.reason ?? 'The log holds no result.'),
  ]);
  return markup`<div class="card">${table(['Record', 'Began (UTC)', 'Task', 'For', 'Outcome', 'Reason'], rows)}</div>`;
}

export function predictionSection(collected: Collector): Markup {
  const rows = [...collected.quantities.values()]
    .sort((a, b) => b.disagreeing - a.disagreeing)
    .map(({ name, readings, disagreeing, worst, seq }) => [
      name,
      readings,
      disagreeing,
      ...checkCells(worst),
      recordLink(collected, seq),
    ]);
  return markup`<div class="card"><p class="quiet">Each quantity that was read back, with its worst reading. In a gauge, the band is the tolerance and the dot the reading. A reading that differs is no finding, unless it is binding and its action was still called verified.</p>
${table(['Quantity', '>Readings', '>Not agreeing', '>Predicted', '>Observed', 'Worst reading', 'Action'], rows, 'Nothing was read back.')}</div>`;
}

export function actionSection({ blocks }: Collector): Markup {
  if (blocks.length === 0) return markup`<div class="card quiet">None.</div>`;
  return markup`<div class="card"><div id="sift"><label>Search <input type="search" id="words"></label> <label><input type="checkbox" id="only"> Only problems</label> <span id="sifted" class="quiet" role="status"></span></div>
${blocks}</div>`;
}

export function eventSection({ events }: Collector): Markup {
  const rows = events.map((line) => [`#${line.seq}`, when(line.time), line.type, lineText(line)]);
  return markup`<div class="card">${table(['Record', 'Time (UTC)', 'Kind', 'What happened'], rows)}</div>`;
}
