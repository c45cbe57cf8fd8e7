import type { CartonBelief, Hypotheses } from '../../../../adapters/ports/beliefs.ts';
import type { ExperienceView } from '../../../../adapters/ports/experience.ts';
import type { GroundingView } from '../../../../adapters/ports/grounding.ts';
import { wholePercent } from '../../../../adapters/text.ts';
import { clipped, figure } from '../../../state/describe.ts';
import { percent } from '../../../state/grounding/diagnosis.ts';
import { calibrationPlot } from '../../drawing/calibration.ts';
import { type Content, type Markup, markup } from '../../drawing/markup.ts';
import type { Standing } from '../claims.ts';
import {
  describeCalibration,
  describeObserved,
  describeSituation,
  HYPOTHESIS_NAMES,
  likeliestFirst,
} from '../learning.ts';
import { STANDINGS } from './chain.ts';
import type { Collector } from './collect.ts';
import { badge, card, table } from './parts.ts';
import { recordLink } from './sections.ts';

const MAX = { rivals: 3, untouched: 5 } as const;

export function claimSection({ claims, standings }: Collector): Markup {
  if (claims.length === 0) return markup`<div class="card quiet">Nothing was probed.</div>`;
  const counts = (Object.entries(standings) as [Standing, number][])
    .filter(([, amount]) => amount > 0)
    .map(([standing, amount]) => [badge(STANDINGS[standing][0], `${amount} ${STANDINGS[standing][1]}`), ' ']);
  return markup`<div class="card"><p class="quiet">A claim is grounded if the planner chose the probe, it reached its target, its reading revised the belief, and the next decision was made from that belief.</p><p>${counts}</p>
${claims}</div>`;
}

function bars(rivals: Hypotheses): Content {
  return likeliestFirst(rivals)
    .slice(0, MAX.rivals)
    .map(
      ([rival, chance]) =>
        markup`<span class="rival"><svg viewBox="0 0 100 10" aria-hidden="true"><rect class="track" width="100" height="10"/><rect width="${figure(100 * chance, 1)}" height="10"/></svg> ${HYPOTHESIS_NAMES[rival]} ${percent(chance)}</span>`,
    );
}

function beliefRow({ id, observed, presence, movable, rivals, summary }: CartonBelief): Content[] {
  return [clipped(id), describeObserved(observed), percent(presence), percent(movable), bars(rivals), clipped(summary)];
}

export function beliefSection({ cartons, self, memories, surprises }: GroundingView, collected: Collector): Markup {
  const isTelling = ({ evidence, presence }: CartonBelief): boolean => evidence.length > 0 || presence < 0.5;
  const shown = [...cartons.filter(isTelling), ...cartons.filter((each) => !isTelling(each)).slice(0, MAX.untouched)];
  const memoryRows = memories.map(({ text, replaces, count, importance, since }) => [
    markup`${clipped(text)}${replaces && markup`<small>It retired: ${clipped(replaces)}</small>`}`,
    count,
    figure(importance),
    recordLink(collected, since),
  ]);
  const surpriseRows = surprises.map(({ record, kind, text, importance }) => [
    recordLink(collected, record),
    kind,
    clipped(text),
    figure(importance),
  ]);
  const headings = ['Carton', 'Observed', '>Believed there', '>Believed movable', 'Likeliest rivals', 'In words'];
  return markup`<div class="card"><p class="quiet">At the end of the whole log, for the cartons last touched or seen. Of itself: ${self.summary}, and ${wholePercent(self.misread)} of probe readings are taken to be wrong.</p>${table(headings, shown.map(beliefRow))}</div><div class="grid">
${card('Memories', table(['Memory', '>Events', '>Importance', 'Since'], memoryRows))}
${card('Latest surprises', table(['Record', 'Kind', 'What happened', '>Importance'], surpriseRows))}
</div>`;
}

export function experienceSection({ calibration, trust, telemetry, braking }: ExperienceView): Markup {
  const { predictions, stated, corrected, worst } = calibration;
  const plot =
    predictions === 0
      ? markup`<p class="quiet">No prediction has been tested.</p>`
      : markup`<p class="quiet">${describeCalibration(predictions, stated.error, corrected.error)} A larger dot holds more predictions.</p>${calibrationPlot(calibration)}`;
  const worstRows = worst.map((situation) => [
    clipped(describeSituation(situation)),
    situation.count,
    wholePercent(situation.confidence),
    wholePercent(situation.hitRate),
    `× ${figure(situation.correction)}`,
  ]);
  const trustRows = trust.map((source) => [
    markup`${clipped(source.name)}<small>${source.kind}</small>`,
    markup`${source.isLow && [badge('failed', 'low'), ' ']}${wholePercent(source.trust)}`,
    wholePercent(source.reliability),
    clipped(source.summary),
  ]);
  const metricRows = telemetry.metrics.map(({ metric, unit, value, peak, importance, isAnomalous }) => [
    markup`${clipped(metric)} ${isAnomalous && badge('failed', 'anomalous')}`,
    `${figure(value)} ${unit}`,
    `${figure(peak)} ${unit}`,
    figure(importance),
  ]);
  return markup`<div class="grid">
${card('Calibration', plot)}
${card('Predicted worst', table(['Situation', '>Times', '>Confidence', '>Came true', '>Correction'], worstRows, 'No prediction has missed.'))}
${card('Trust', table(['Source', '>Trust', '>Reliability', 'Its record'], trustRows, 'No claim has been tested.'))}
${card('Telemetry', markup`${table(['Metric', '>Latest', '>Peak', '>Importance'], metricRows)}<p class="quiet">${braking.summary}</p>`)}
</div>`;
}
