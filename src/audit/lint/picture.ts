import { count } from '../../../adapters/text.ts';
import { clamp, distance } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { type Content, Markup, markup } from '../drawing/markup.ts';
import { rounded } from '../drawing/shapes.ts';
import { frameOf, siteSvg } from '../drawing/site.ts';
import type { LintFinding } from './finding.ts';
import type { LintResult } from './lint.ts';

const WIDTH = 1200;
const LINE = 20;
const LINE_CHARACTERS = 140;
const MAX_LISTED = 60;
const INK = { error: '#b3261e', warning: '#ffd54a' } as const;

/** A square for an error and a disc for a warning, 22 units across. */
function badge({ severity }: LintFinding, number: number): Markup {
  const isError = severity === 'error';
  return markup`<rect x="-11" y="-11" width="22" height="22" rx="${isError ? 0 : 11}" fill="${INK[severity]}" stroke="#22272e"/><text y="4.5" font-size="${number > 99 ? 10 : 13}" font-weight="bold" text-anchor="middle" fill="${isError ? '#fff' : '#22272e'}">${number}</text>`;
}

/** A ring on each place, and a numbered badge beside it where no other badge is. */
function marks(site: Site, findings: readonly LintFinding[]): Content {
  const { view, unit } = frameOf(site);
  const inView = ([x, y]: Point): Point => [
    rounded(clamp(x, view.minX + unit, view.maxX - unit)),
    rounded(clamp(y, view.minY + unit, view.maxY - unit)),
  ];
  const taken: Point[] = [];
  return findings.map((finding, index) => {
    if (!finding.at) return undefined;
    const [x, y] = inView(finding.at);
    const title = markup`<title>${finding.subject}: ${finding.message}</title>`;
    const ring = markup`<circle cx="${x}" cy="${y}" r="${rounded(1.1 * unit)}" fill="none" stroke="${INK.error}" stroke-width="${rounded(unit / 6)}"${finding.severity === 'warning' && markup` stroke-dasharray="${rounded(unit / 3)}"`}/>`;
    const spots = [0.5, 2.6, -0.5, -2.6, 1.57].map((angle) =>
      inView([x + 1.9 * unit * Math.cos(angle), y + 1.9 * unit * Math.sin(angle)]),
    );
    const spot =
      index < MAX_LISTED &&
      spots.find((each) => [[x, y] as Point, ...taken].every((other) => distance(each, other) > 1.5 * unit));
    if (!spot) return markup`<g>${title}${ring}</g>`;
    taken.push(spot);
    const scale = Number((unit / 14).toPrecision(3));
    return markup`<g>${title}${ring}<g transform="translate(${spot.join(' ')}) scale(${scale} ${-scale})">${badge(finding, index + 1)}</g></g>`;
  });
}

/** The site with its findings marked, and listed below it. */
export function lintPicture(site: Site, { findings, errors, warnings }: LintResult): string {
  const { view } = frameOf(site);
  const mapHeight = Math.round(Math.min(1.2 * WIDTH, (WIDTH * (view.maxY - view.minY)) / (view.maxX - view.minX)));
  let y = 44 + mapHeight + 10;
  const list = findings.slice(0, MAX_LISTED).map((finding, index) => {
    const text = `${finding.severity} ${finding.code}, ${finding.subject}: ${finding.message} ${finding.remedy}`;
    const lines = text.match(new RegExp(`\\S.{0,${LINE_CHARACTERS}}(?=\\s|$)|\\S.{0,${LINE_CHARACTERS}}`, 'gsu')) ?? [];
    const top = y + LINE;
    y += lines.length * LINE + 10;
    return markup`<g transform="translate(26 ${top - 5})">${badge(finding, index + 1)}</g>${lines.map((line, row) => markup`<text x="48" y="${top + row * LINE}">${line}</text>`)}\n`;
  });
  const more =
    findings.length > MAX_LISTED && `${count(findings.length - MAX_LISTED, 'more finding')} are ringed but not listed.`;
  const height = y + 2 * LINE;
  return markup`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="system-ui, sans-serif" font-size="14" fill="#22272e">
<rect width="${WIDTH}" height="${height}" fill="#fff"/>
<text x="14" y="30" font-size="20" font-weight="bold">${site.name}: ${count(errors, 'error')}, ${count(warnings, 'warning')}</text>
<svg y="44" width="${WIDTH}" height="${mapHeight}">${new Markup(siteSvg(site, { overlay: marks(site, findings) }))}</svg>
${list}<text x="14" y="${y + LINE}">${more}</text>
</svg>
`.text;
}
