import type { CalibrationView } from '../../../adapters/ports/experience.ts';
import { wholePercent } from '../../../adapters/text.ts';
import { type Markup, markup } from './markup.ts';

type Bin = CalibrationView['stated']['bins'][number];

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const PLOT = { left: 52, top: 12, side: 220 } as const;
const RADIUS = { least: 3, most: 9 } as const;

const x = (confidence: number): number => Number((PLOT.left + PLOT.side * confidence).toFixed(1));
const y = (hitRate: number): number => Number((PLOT.top + PLOT.side * (1 - hitRate)).toFixed(1));

function tick(at: number): Markup {
  return markup`<path class="rule" d="M${x(at)} ${y(0)}V${y(1)}M${x(0)} ${y(at)}H${x(1)}"/><text x="${x(at)}" y="${y(0) + 22}" text-anchor="middle">${wholePercent(at)}</text><text x="${x(0) - 8}" y="${y(at) + 4}" text-anchor="end">${wholePercent(at)}</text>`;
}

/** How often predictions came true against how sure they were. The page styles it by its classes. */
export function calibrationPlot({ stated, corrected }: CalibrationView): Markup {
  const most = Math.max(1, ...[...stated.bins, ...corrected.bins].map(({ count }) => count));
  const told = (kind: string, { count, confidence, hitRate }: Bin): string =>
    `${count} at ${wholePercent(confidence)} ${kind}, of which ${wholePercent(hitRate)} came true`;
  const dot = (kind: string, bin: Bin): Markup => {
    const radius = RADIUS.least + (RADIUS.most - RADIUS.least) * Math.sqrt(bin.count / most);
    return markup`<circle class="${kind}" cx="${x(bin.confidence)}" cy="${y(bin.hitRate)}" r="${radius.toFixed(1)}"><title>${told(kind, bin)}</title></circle>`;
  };
  const label = `Calibration: ${stated.bins.map((bin) => told('stated', bin)).join('; ')}`;
  return markup`<svg class="calibration" viewBox="0 0 290 300" role="img" aria-label="${label}">${TICKS.map(tick)}
<path class="ideal" d="M${x(0)} ${y(0)}L${x(1)} ${y(1)}"/><text x="${x(0.97)}" y="${y(0.04)}" text-anchor="end">too sure</text><text x="${x(0.03)}" y="${y(0.92)}">too doubtful</text>
${stated.bins.map((bin) => dot('stated', bin))}${corrected.bins.map((bin) => dot('corrected', bin))}
<text x="${x(0.5)}" y="272" text-anchor="middle">Confidence</text><text transform="translate(11 ${y(0.5)}) rotate(-90)" text-anchor="middle">Came true</text>
<circle class="stated" cx="96" cy="289" r="5"/><text x="106" y="293">stated</text><circle class="corrected" cx="166" cy="289" r="5"/><text x="176" y="293">corrected</text></svg>`;
}
