import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { Speedometer } from '../../../safety/monitor/speedometer.ts';

/** Stands for a second, speeds up to 0.43 m/s, cruises, and brakes to a stand from 4 s on. */
const speedAt = (at) => Math.max(0, Math.min(0.43, 0.47 * (at - 1), 4.43 - at));

/** Six seconds at 50 Hz along the x axis. Gives each vetted reading, with the true speed. */
function trip(report, { noise = 0, isDriven = true, sign = 1, change = (reading) => reading } = {}) {
  const [speedometer, random] = [new Speedometer(), seedrandom.alea('speedometer')];
  let x = 0;
  return Array.from({ length: 300 }, (_, tick) => {
    const [at, truth] = [tick / 50, sign * speedAt(tick / 50)];
    x += truth / 50;
    const reading = { at, pose: [x + noise * (random() - 0.5), 0, 0], speed: report(truth, at), turnRate: 0 };
    return { ...speedometer.vet(change(reading), isDriven && at >= 1), truth };
  });
}

const worstOf = (readings, from = 0, to = 6) =>
  Math.max(...readings.filter(({ at }) => at >= from && at <= to).map(({ speed, truth }) => Math.abs(speed - truth)));
const counted = (reading) => ({ ...reading, odometry: reading.pose });

describe('a velocity', () => {
  it.each([undefined, counted])('that is reported finely is left as it is', (change) => {
    const turning = (reading) => ({ ...(change?.(reading) ?? reading), turnRate: reading.speed / 100 });
    const readings = trip((truth) => truth, { change: turning });
    expect([worstOf(readings), readings.some(({ isDerived }) => isDerived)]).toEqual([0, false]);
  });

  it.each([0, 0.01])('that is always 0 is taken from positions with %d m of noise', (noise) => {
    const readings = trip(() => 0, { noise });
    expect([worstOf(readings, 0, 0.99), worstOf(readings, 5.4)]).toEqual([0, 0]);
    expect(worstOf(readings, 2.8, 3.9)).toBeLessThan(0.02);
    expect(worstOf(readings)).toBeLessThan(noise ? 0.25 : 0.07);
  });

  it.each([1, -1])('that is rounded is refined, and never to a standstill', (sign) => {
    const rounded = (truth) => 0.1 * Math.round(truth / 0.1);
    expect(worstOf(trip(rounded, { sign }), 2.8, 3.9)).toBeLessThan(0.005);
    const stuck = trip(rounded, { sign, change: (reading) => ({ ...reading, pose: [0, 0, 0] }) });
    expect(stuck.filter(({ speed, truth }) => Math.abs(truth) > 0.06 && Math.abs(speed) < 0.05)).toEqual([]);
  });

  it("that falls silent is taken from the wheels' count, with or without a permit", () => {
    const readings = trip((truth, at) => (at < 2.5 ? truth : 0), { change: counted, isDriven: false });
    expect(worstOf(readings, 2.9, 3.9)).toBeLessThan(0.005);
  });

  it('is not made of a map pose that drifts while nothing drives the base', () => {
    expect(trip(() => 0, { isDriven: false }).filter(({ speed }) => speed !== 0)).toEqual([]);
  });

  it('is not made of a step in localization, a gap in the readings, or a reading from the past', () => {
    const stepping = ({ at, pose: [x], ...rest }) => ({ ...rest, at, pose: [x + (at > 3 ? 0.08 : 0), 0, 0] });
    expect(
      worstOf(
        trip(() => 0, { change: stepping }),
        2.8,
        3.9,
      ),
    ).toBeLessThan(0.005);
    const speedometer = new Speedometer();
    const at = (time, x) => speedometer.vet({ at: time, pose: [x, 0, 0], speed: 0, turnRate: 0 }, true).speed;
    expect([at(1, 0), at(1.02, 0), at(2, 1), at(2.02, 1), at(1.5, 5), at(2.04, 1)]).toEqual([0, 0, 0, 0, 0, 0]);
  });
});
