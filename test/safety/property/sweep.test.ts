import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { decide } from '../../../safety/decide.ts';
import { runCli } from '../../support/cli.ts';
import { scratchDir } from '../../support/files.ts';
import { FAR, oblong, placed, STEP, sweep, thingsOf } from '../support/brute-force.ts';
import { anyLoad, anyMove, anySite, diceOf } from '../support/random-sites.ts';
import { OPERATOR, siteOf, stateOf } from '../support/scene.ts';

const SITES = Number(process.env.SWEEP_SITES ?? 30);
const MOVES_A_SITE = 16;
/** The brute force adds up an arc from short chords. */
const ERROR = 1e-6;

function outlineOf({ footprint }, load, extension) {
  const fingertip = [Math.max(...footprint.map(([x]) => x)) + extension, 0, 0];
  return load ? [footprint, placed(fingertip, oblong(load.grasp, load.size))] : [footprint];
}

/** Mostly a pose that is free, since from any other every quick move is refused. */
function anyStart(dice, things, outline, clearance) {
  for (;;) {
    const pose = dice.pose();
    const { gap } = sweep(things, outline, { type: 'jog', speed: 0, turnRate: 0, duration: 1 }, pose);
    if (gap > clearance || dice.chance(0.1)) return pose;
  }
}

class Tally {
  counts = { paths: 0, unsafe: 0, roomy: 0, roomyRefused: 0, tight: 0, atTheLimit: 0, suggestions: 0 };
  faults = [];

  add(name, verdict, { gap, zoneGap }, clearance) {
    const slack = Math.min(gap - clearance, zoneGap);
    const isUnsafe = gap < clearance - ERROR || zoneGap === 0;
    const kind = isUnsafe ? 'unsafe' : slack >= 0.1 ? 'roomy' : 'tight';
    this.counts.paths += 1;
    this.counts[kind] += 1;
    if (kind === 'roomy' && verdict !== 'allow') this.counts.roomyRefused += 1;
    if (isUnsafe && verdict !== 'deny') this.faults.push(`${name}: unsafe, and not denied`);
    if (slack > STEP && verdict !== 'allow') this.faults.push(`${name}: refused with ${slack} m to spare`);
  }

  expectSound(least) {
    expect(this.faults).toEqual([]);
    expect(this.counts.roomyRefused).toBeLessThanOrEqual(this.counts.roomy / 100);
    expect(Math.min(this.counts.unsafe, this.counts.roomy)).toBeGreaterThan(least);
  }
}

function trySite(seed, tally) {
  const dice = diceOf(seed);
  const site = siteOf(anySite(dice));
  const { clearance } = site.policy;
  const things = thingsOf(site, OPERATOR.role);
  for (let move = 0; move < MOVES_A_SITE; move += 1) {
    const name = `${seed}, move ${move}`;
    const load = dice.chance(0.3) ? anyLoad(dice) : undefined;
    const outline = outlineOf(site.robots[0], load, stateOf(site, { load }).readings.arm.extension);
    const from = anyStart(dice, things, outline, clearance);
    const action = anyMove(dice, from);
    const request = { state: stateOf(site, { from, load }), identity: OPERATOR, action, now: 0 };
    const { verdict, suggestion } = decide(site, request);
    const truth = sweep(things, outline, action, from);
    tally.add(name, verdict, truth, clearance);

    // Random paths are seldom near the limit, so the limit is moved to the path.
    if (truth.gap > 2 * STEP && truth.gap < FAR && truth.zoneGap > STEP) {
      const under = (limit) => decide({ ...site, policy: { ...site.policy, clearance: limit } }, request).verdict;
      tally.counts.atTheLimit += 1;
      if (under(truth.gap + 2 * ERROR) !== 'deny') tally.faults.push(`${name}: allowed just inside the clearance`);
      if (under(truth.gap - STEP) !== 'allow') tally.faults.push(`${name}: refused just outside the clearance`);
    }
    const offered = suggestion && decide(site, { ...request, action: suggestion });
    if (offered && !offered.terms?.wayOut) {
      const { gap, zoneGap } = sweep(things, outline, suggestion, from);
      tally.counts.suggestions += 1;
      if (offered.verdict !== 'allow' || gap < clearance - ERROR || zoneGap === 0) {
        tally.faults.push(`${name}: the suggestion is unsafe or does not pass`);
      }
    }
  }
}

describe('the authority against a brute-force sweep', () => {
  it('allows no unsafe path and refuses no roomy one', { timeout: 10_000 * SITES }, () => {
    const tally = new Tally();
    for (let index = 0; index < SITES; index += 1) trySite(`site ${index}`, tally);
    if (process.env.SWEEP_SITES) console.log(tally.counts);
    tally.expectSound(3 * SITES);
    expect(Math.min(tally.counts.atTheLimit, tally.counts.suggestions)).toBeGreaterThan(SITES);
  });

  it('does so through the check command', async () => {
    const dice = diceOf('command');
    const site = siteOf(anySite(dice, { hasGrids: false }));
    const file = join(scratchDir(), 'site.json');
    writeFileSync(file, JSON.stringify({ version: 1, ...site }));
    const things = thingsOf(site, OPERATOR.role);
    const outline = outlineOf(site.robots[0], undefined, 0);
    const lines = Array.from({ length: 150 }, (_, id) => {
      const from = anyStart(dice, things, outline, site.policy.clearance);
      return { id, from, action: anyMove(dice, from) };
    });
    const input = lines.map((line) => JSON.stringify(line)).join('\n');
    const { stdout, stderr } = await runCli(['check', '--json', '--site', file, '-'], { input });
    const answers = stdout.trim().split('\n');
    expect(answers, stderr).toHaveLength(lines.length);
    const tally = new Tally();
    for (const { id, verdict } of answers.map((answer) => JSON.parse(answer))) {
      tally.add(`line ${id}`, verdict, sweep(things, outline, lines[id].action, lines[id].from), site.policy.clearance);
    }
    tally.expectSound(20);
  });
});
