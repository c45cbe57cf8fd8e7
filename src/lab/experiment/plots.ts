import { type Markup, markup } from '../../audit/drawing/markup.ts';
import { described } from './figures.ts';
import type { Estimate } from './statistics.ts';

export const PLOT_CSS = `
.plot { display: block; width: 100%; max-width: 640px; margin: 0 0 8px; font-size: 13px; fill: var(--ink); }
.plot .rule { stroke: var(--rule); }
.plot .zero { stroke: var(--quiet); }
.plot .tick { fill: var(--quiet); font-size: 12px; }
.plot .mark { fill: currentColor; stroke: currentColor; stroke-width: 2; }
.plot .line { fill: none; stroke: currentColor; stroke-width: 1.5; }
.plot .expected { fill: none; stroke: var(--ink); stroke-width: 1.5; }
.plot .dotted { stroke-dasharray: 2 4; }
.plot .name { fill: currentColor; }
.panels { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); gap: 8px; }
.of-pairing { color: var(--odd); }
.of-replay { color: var(--bad); }
.of-intervention { color: var(--link); }
`;

export interface Bar {
  name: string;
  estimate: Estimate;
  expected?: number;
  /** A class of PLOT_CSS. */
  color: string;
}

export interface Series {
  name: string;
  color: string;
  points: { x: number; estimate: Estimate; expected: number }[];
}

const scale =
  (from: readonly [number, number], to: readonly [number, number]) =>
  (value: number): number =>
    Math.round(10 * (to[0] + ((value - from[0]) / (from[1] - from[0])) * (to[1] - to[0]))) / 10;

const quarters = (low: number, high: number): number[] =>
  Array.from({ length: 4 * (high - low) + 1 }, (_, index) => low + index / 4);

/** A dot with its interval for each row, on an axis that ends at 1. A diamond marks what was expected. */
export function intervalPlot(title: string, bars: readonly Bar[]): Markup {
  const low = Math.min(0, ...bars.map(({ estimate }) => Math.floor(4 * estimate.interval[0]) / 4));
  const x = scale([low, 1], [156, 540]);
  const bottom = 28 * bars.length + 4;
  const grid = quarters(low, 1).map(
    (at) =>
      markup`<path class="${at === 0 ? 'zero' : 'rule'}" d="M${x(at)} 0V${bottom}"/><text class="tick" x="${x(at)}" y="${bottom + 15}" text-anchor="middle">${at}</text>`,
  );
  const rows = bars.map(({ name, estimate, expected, color }, row) => {
    const y = 28 * row + 16;
    const diamond =
      expected !== undefined && markup`<path class="expected" d="M${x(expected)} ${y - 9}l9 9-9 9-9-9z"/>`;
    return markup`<g class="${color}"><title>${name}: ${described(estimate)}</title><text x="144" y="${y + 4}" text-anchor="end">${name}</text>${diamond}<path class="mark" d="M${x(estimate.interval[0])} ${y}H${x(estimate.interval[1])}"/><circle class="mark" cx="${x(estimate.value)}" cy="${y}" r="3"/></g>`;
  });
  return markup`<svg class="plot" role="img" aria-label="${title}" viewBox="0 0 560 ${bottom + 20}">${grid}${rows}</svg>`;
}

/** Keeps the names at the lines' ends from covering each other. */
function spreadOut(heights: readonly number[]): number[] {
  const placed = [...heights];
  let above = -Infinity;
  for (const [index, height] of [...heights.entries()].sort((a, b) => a[1] - b[1])) {
    above = Math.max(height, above + 14);
    placed[index] = above;
  }
  return placed;
}

/** Accuracy against shift. The dotted lines are what was expected. */
export function shiftPlot(title: string, series: readonly Series[]): Markup {
  const [x, y] = [scale([0, 1], [44, 240]), scale([0, 1], [200, 30])];
  const grid = quarters(0, 1).map(
    (at) =>
      markup`<path class="rule" d="M${x(0)} ${y(at)}H${x(1)}"/><text class="tick" x="${x(0) - 8}" y="${y(at) + 4}" text-anchor="end">${at}</text><text class="tick" x="${x(at)}" y="${y(0) + 17}" text-anchor="middle">${at}</text>`,
  );
  const ends = spreadOut(series.map(({ points }) => y(points.at(-1)?.estimate.value ?? 0) + 4));
  const lines = series.map(({ name, color, points }, index) => {
    const through = (height: (point: Series['points'][number]) => number): string =>
      points.map((point) => `${x(point.x)},${y(height(point))}`).join(' ');
    const marks = points.map(
      ({ x: at, estimate }) =>
        markup`<g><title>${name} at shift ${at}: ${described(estimate)}</title><path class="line" d="M${x(at)} ${y(estimate.interval[0])}V${y(estimate.interval[1])}"/><circle class="mark" cx="${x(at)}" cy="${y(estimate.value)}" r="2"/></g>`,
    );
    return markup`<g class="${color}"><polyline class="line dotted" points="${through(({ expected }) => expected)}"/><polyline class="line" points="${through(({ estimate }) => estimate.value)}"/>${marks}<text class="name" x="${x(1) + 8}" y="${ends[index]}">${name}</text></g>`;
  });
  return markup`<svg class="plot" role="img" aria-label="${title}" viewBox="0 0 330 240"><text x="${x(0)}" y="14">${title}</text>${grid}<text class="tick" x="${x(0.5)}" y="234" text-anchor="middle">shift</text>${lines}</svg>`;
}
