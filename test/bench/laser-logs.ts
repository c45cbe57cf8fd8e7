// Real laser logs in CARMEN's format, and a map that is built from some of their scans.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Localizer } from '../../safety/localization/localizer.ts';
import { siteOf } from '../safety/support/scene.ts';

const NO_RETURN = 80;
const RESOLUTION = 0.05;

export function readLaserLog(path) {
  const bytes = readFileSync(path);
  const lines = (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().split('\n');
  return lines
    .filter((line) => line.startsWith('FLASER'))
    .map((line) => {
      const [count, ...numbers] = line.trim().split(/\s+/).slice(1).map(Number);
      const ranges = numbers.slice(0, count).map((range) => (range >= NO_RETURN ? Infinity : range));
      const angleStep = Math.PI / (count - (count % 2));
      const scan = { origin: [0, 0, 0], angleMin: -Math.PI / 2, angleStep, rangeMax: NO_RETURN, ranges };
      return { pose: numbers.slice(count, count + 3), scan };
    });
}

function* beamsOf({ pose, scan }) {
  for (const [beam, range] of scan.ranges.entries()) {
    const angle = pose[2] + scan.angleMin + beam * scan.angleStep;
    if (range > 0 && range < 30) yield { range, dx: Math.cos(angle), dy: Math.sin(angle) };
  }
}

/** As gmapping does it: a cell is occupied if a quarter of the beams that reach it end there. */
function mapOf(entries) {
  const [xs, ys] = [0, 1].map((axis) => entries.map(({ pose }) => pose[axis]));
  const origin = [Math.min(...xs) - 31, Math.min(...ys) - 31, 0];
  const [width, height] = [xs, ys].map((values, axis) =>
    Math.ceil((Math.max(...values) + 31 - origin[axis]) / RESOLUTION),
  );
  const [ended, passed] = [new Uint32Array(width * height), new Uint32Array(width * height)];
  for (const entry of entries) {
    const [x, y] = entry.pose;
    for (const { range, dx, dy } of beamsOf(entry)) {
      const cellAt = (gone) =>
        Math.floor((y + gone * dy - origin[1]) / RESOLUTION) * width +
        Math.floor((x + gone * dx - origin[0]) / RESOLUTION);
      const end = cellAt(range);
      ended[end] += 1;
      for (let gone = 0; gone < range; gone += RESOLUTION) if (cellAt(gone) !== end) passed[cellAt(gone)] += 1;
    }
  }
  const cells = Int8Array.from(ended, (count, cell) => {
    if (count + passed[cell] === 0) return -1;
    return count / (count + passed[cell]) >= 0.25 ? 100 : 0;
  });
  return { width, height, resolution: RESOLUTION, origin, cells };
}

/** Scans next to each other are nearly alike, so the map takes every other block of a hundredth of the log. */
export function splitLog(entries) {
  const isMapped = (_, index) => Math.floor((100 * index) / entries.length) % 2 === 0;
  return {
    site: siteOf({ map: mapOf(entries.filter(isMapped)), bounds: undefined }),
    others: entries.filter((entry, index) => !isMapped(entry, index)),
  };
}

/** The bridge's own check, with the default robot and policy. The function takes one scan, and tells whether it alarms. */
function checkOn(site) {
  const localizer = new Localizer(site, site.robots[0], 0.46);
  let at = 0;
  return ({ pose, scan }, error = [0, 0, 0]) => {
    // The logs have no speeds, and the check makes nothing of the wheels across a gap of this length.
    at += 0.6;
    localizer.notePose({ at, pose: pose.map((value, axis) => value + error[axis]), speed: 0, turnRate: 0 }, false);
    localizer.noteScan({ ...scan, at }, undefined, true);
    return localizer.fitAt(at).status === 'contradicted';
  };
}

/** At how many of the scans a sound pose stands contradicted. */
export function alarmsOn(site, entries) {
  const check = checkOn(site);
  return entries.filter((entry) => check(entry)).length;
}

/** How often an error in a random direction, which begins after two sound scans and lasts, is caught within five. */
export function caught(site, entries, shift, turn, random) {
  const stride = Math.ceil(entries.length / 300);
  let [found, trials] = [0, 0];
  for (let first = 2; first + 5 <= entries.length; first += stride) {
    const bearing = 2 * Math.PI * random();
    const error = [shift * Math.cos(bearing), shift * Math.sin(bearing), random() < 0.5 ? turn : -turn];
    const check = checkOn(site);
    for (const entry of entries.slice(first - 2, first)) check(entry);
    found += Number(entries.slice(first, first + 5).some((entry) => check(entry, error)));
    trials += 1;
  }
  return { found, trials };
}
