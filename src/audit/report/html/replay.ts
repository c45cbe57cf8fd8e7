import { printable } from '../../../../adapters/text.ts';
import { type Content, Markup, markup } from '../../drawing/markup.ts';
import { personShape } from '../../drawing/moving.ts';
import { pointList, rounded } from '../../drawing/shapes.ts';
import { frameOf, siteSvg } from '../../drawing/site.ts';
import type { Collector } from './collect.ts';
import type { Reel, Step } from './steps.ts';

function routeOf({ seq, track, proposed, ending }: Step): Content {
  const driven = track.map(([, x = 0, y = 0]): [number, number] => [x, y]);
  return markup`<g id="r${seq}" class="route">${
    ending !== 'verified' && proposed.length > 1 && markup`<polyline class="proposed" points="${pointList(proposed)}"/>`
  }${driven.length > 2 && markup`<polyline class="driven" points="${pointList(driven)}"/>`}</g>`;
}

/** Each site has a map of its own, and the player moves `#moving` to the one that it shows. */
function maps({ sites, steps }: Reel): Content {
  const moving = markup`<g id="moving"><g id="cartons"></g><path id="scan"/><g id="people"></g><g id="robot"></g><g id="subject"></g></g>`;
  const drawn = sites.map(({ site, robot }, index) => {
    const { unit } = frameOf(site);
    const arm = rounded(unit / 2);
    const here = steps.filter((step) => step.site === index);
    const crosses = here
      .flatMap(({ objections }) => objections)
      .map(
        ([x, y]) =>
          markup`<path class="objection" transform="translate(${rounded(x)} ${rounded(y)})" d="M${-arm} ${-arm}L${arm} ${arm}M${arm} ${-arm}L${-arm} ${arm}"/>`,
      );
    const robots = site.fleet ? [] : site.robots.filter(({ id }) => id !== robot);
    const overlay = [here.map(routeOf), crosses, index === 0 && moving];
    const svg = siteSvg(site, { style: false, id: `site${index}`, cartons: [], robots, overlay });
    return markup`<div class="map" data-unit="${rounded(unit)}"${index > 0 && ' hidden'}>${new Markup(svg)}</div>`;
  });
  return markup`${drawn}<p id="no-map" class="quiet"${sites.length > 0 && ' hidden'}>No map: the site of this run cannot be read, or the page has too many. --since shows later ones.</p>`;
}

/** A low bar for an action that was verified, a tall one for any other, and a flag above one with a finding. */
function strip(steps: readonly Step[], length: number): Markup {
  const share = (seconds: number): number => rounded((100 * seconds) / length);
  const bars = steps.map(({ start, seconds, ending, hasFinding }) => {
    const top = ending === 'verified' ? 30 : 14;
    const bar = markup`<rect class="bar ${ending}" x="${share(start)}%" width="${share(seconds)}%" y="${top}" height="${42 - top}"/>`;
    const flag =
      hasFinding && markup`<text class="flag" x="${share(start + seconds / 2)}%" y="11" text-anchor="middle">▼</text>`;
    return [bar, flag];
  });
  return markup`<svg id="strip" height="44" aria-hidden="true">${bars}<line id="cursor" y1="0" y2="44"/></svg>`;
}

/** JSON in which no text can end the element that holds it. */
function embedded(steps: readonly Step[]): Markup {
  const short = (_: string, value: unknown): unknown => (typeof value === 'number' ? rounded(value) : value);
  const needed = steps.map(({ proposed: _path, objections: _places, ...step }) => step);
  return new Markup(printable(JSON.stringify(needed, short)).replaceAll('<', '\\u003c'));
}

export function replay({ reel, site }: Collector): Markup {
  const { steps } = reel;
  const last = steps.at(-1);
  if (!last)
    return markup`<p class="quiet">No action to replay.</p>${site && markup`<div class="card map">${new Markup(siteSvg(site, { style: false }))}</div>`}`;
  const length = last.start + last.seconds;
  return markup`<div class="replay">
<div class="card">
${maps(reel)}
<p class="key"><span><svg viewBox="0 0 28 10" aria-hidden="true"><path class="driven" d="M0 5H28"/></svg> driven</span> <span><svg viewBox="0 0 28 10" aria-hidden="true"><path class="proposed" d="M0 5H28"/></svg> proposed, not verified</span> <span><b class="cross">✕</b> where a rule objected</span> <span><svg viewBox="0 0 28 10" aria-hidden="true">${personShape([20, 5], 4.5, false)}</svg> a person</span> <span><b class="dots">···</b> the laser scan, around an incident</span></p>
<div class="timeline">${strip(steps, length)}<input id="scrub" type="range" min="0" max="${length}" step="0.25" value="0" aria-label="Timeline"></div>
<div class="controls"><button type="button" id="play">Play</button> <button type="button" id="previous">Previous action</button> <button type="button" id="next">Next action</button> <button type="button" id="trouble">Next problem</button> <label><input type="checkbox" id="close"> Close up</label> <span id="clock" class="quiet"></span></div>
<p class="key">Actions lie end to end on the robot's clock. Low bar: verified. Tall bar: not verified. ▼: a finding. A problem is either of the last two. On the slider, ← and → move a second, Page Up and Page Down an action.</p>
</div>
<div class="card" id="now" role="region" aria-label="The action on the timeline" tabindex="0"><noscript>The replay needs JavaScript. Every action is listed below.</noscript></div>
</div>
<script type="application/json" id="steps">${embedded(steps)}</script>`;
}
