import { createHash } from 'node:crypto';
import { VERSION } from '../../../adapters/package.ts';
import { type Content, Markup, markup } from '../../audit/drawing/markup.ts';
import { table } from '../../audit/report/html/parts.ts';
import { STYLE } from '../../audit/report/html/style.ts';
import type { ExperimentResult, Run } from './experiment.ts';
import { intervalPlot, PLOT_CSS, shiftPlot } from './plots.ts';
import { STAGES } from './scores.ts';
import { CONDITIONS, type Condition } from './settings.ts';
import type { Estimate } from './statistics.ts';
import { setting, type Table, tablesOf, VERDICTS } from './tables.ts';

const PAGE_STYLE = `${STYLE}${PLOT_CSS}body { max-width: 1120px; }\ntd { white-space: nowrap; }\n.verdict + p { margin: 12px 0 0; }\n`;
const POLICY = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-${createHash('sha256').update(PAGE_STYLE).digest('base64')}'`;

const TONES: Partial<Record<Run['conclusion']['verdict'], string>> = { grounded: 'verified', 'not-grounded': 'failed' };

const accuracyOf = (run: Run, condition: Condition): Estimate => ({
  value: run[condition].accuracy,
  interval: run[condition].interval,
});

const caption = (text: string): Markup => markup`<p class="quiet">${text}</p>`;

const FIGURES: Partial<Record<Table['id'], (result: ExperimentResult) => Content>> = {
  accuracy: (result) => [
    caption(
      "Is this carton movable? Pairing has its color, replay a probe of another carton, and intervention a probe of this one. Lines are 95% intervals, and diamonds the abstract engine's closed forms.",
    ),
    intervalPlot(
      'Accuracy of each condition',
      CONDITIONS.map((name) => ({
        name,
        color: `of-${name}`,
        estimate: accuracyOf(result, name),
        expected: result.expected[name],
      })),
    ),
  ],
  discrimination: ({ discrimination, settings }) => [
    caption(
      'How much more often a stage says “movable” of a movable carton than of a fixed one. Whatever ignores the probe has 0, and a sound chain reaches the diamond.',
    ),
    intervalPlot(
      'Discrimination at each stage',
      STAGES.flatMap((name) => {
        const estimate = discrimination[name];
        return estimate ? [{ name, color: 'of-intervention', estimate, expected: 1 - 2 * settings.probeNoise }] : [];
      }),
    ),
  ],
  sweep: ({ sweep = [] }) => {
    const panels = [...new Set(sweep.map(({ probeNoise }) => probeNoise))].map((noise) => {
      const runs = sweep.filter(({ probeNoise }) => probeNoise === noise);
      const series = CONDITIONS.map((name) => ({
        name,
        color: `of-${name}`,
        points: runs.map((run) => ({ x: run.shift, estimate: accuracyOf(run, name), expected: run.expected[name] })),
      }));
      return shiftPlot(`Accuracy at noise ${noise}`, series);
    });
    return [caption('Dotted lines are the closed forms.'), markup`<div class="panels">${panels}</div>`];
  },
  fingerprint: ({ fingerprint = [] }) => [
    caption("Intervention's advantage over the better passive condition, with each link cut in turn."),
    intervalPlot(
      'Advantage under each fault',
      fingerprint.map(({ fault, advantage }) => ({
        name: fault ?? 'no fault',
        color: 'of-intervention',
        estimate: advantage,
      })),
    ),
  ],
};

/** One HTML file that needs nothing else, and runs no script. */
export function experimentPage(result: ExperimentResult): string {
  const { verdict, text } = result.conclusion;
  const sections = tablesOf(result).map(
    ({ id, title, headings, rows }) =>
      markup`<section id="${id}"><h2>${title}</h2><div class="card">${FIGURES[id]?.(result)}${table(headings, rows)}</div></section>\n`,
  );
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${VERDICTS[verdict]}: pickbridge Intervention Grounding Test</title>
<style>${new Markup(PAGE_STYLE)}</style>
</head>
<body>
<header>
<p class="quiet">pickbridge Intervention Grounding Test</p>
<div class="verdict ${TONES[verdict]}"><h1>${VERDICTS[verdict]}</h1><p>${text}</p></div>
<p>${setting(result)}</p>
</header>
<main>
${sections}</main>
<footer>Written by pickbridge ${VERSION}. The result holds for the tested probe, site and decision. This page is not signed.</footer>
</body>
</html>
`.text;
}
