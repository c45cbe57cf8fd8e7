import { describe, expect, it } from 'vitest';
import { drive, FRONT, found, moveArm, peak, rig, run } from './rig.ts';

const withPerson = (route, plan) => rig({ twin: { people: [{ id: 'ann', route, speed: 1, ...plan }] } });
const where = (link) => link.truth().people[0]?.position;
const near = (x, y) => [expect.closeTo(x, 1), expect.closeTo(y, 1)];

function after(link, seconds) {
  run(link, seconds);
  return where(link);
}

describe('a person', () => {
  const corner = [
    [2, 2],
    [4, 2],
    [4, 2],
    [4, 3],
  ];

  it('waits, walks the route, rests and walks back', () => {
    const link = withPerson(corner, { startAt: 1, pause: 2 });
    expect([1, 1, 1.52, 2.4, 1.6].map((seconds) => after(link, seconds))).toEqual([
      near(2, 2),
      near(3, 2),
      near(4, 2.52),
      near(4, 3),
      near(3.5, 2),
    ]);
  });

  it('can stay at the end', () => {
    expect(after(withPerson(corner, { once: true }), 9)).toEqual([4, 3]);
  });

  it('steps out when the robot comes near', () => {
    const link = withPerson(corner, { stepOutWithin: 2.5 });
    expect(after(link, 2)).toEqual([2, 2]);
    drive(link, 0.5, 0, 2);
    expect(where(link)[0]).toBeGreaterThan(2.3);
  });

  it.each([1, 30])('stops at the robot from %f m/s, waits a second and turns back', (speed) => {
    const link = withPerson(
      [
        [3, 0],
        [-3, 0],
      ],
      { speed },
    );
    const xs = [];
    run(link, 5, () => xs.push(where(link)[0]));
    const least = -peak(xs.map((x) => -x));
    expect(least).toBeGreaterThan(FRONT + 0.25);
    expect(least).toBeLessThan(FRONT + 0.251);
    const arrived = xs.indexOf(least);
    expect([xs[arrived + 24] === least, xs[arrived + 27] > least]).toEqual([true, true]);
    expect([link.truth().robot, found(link)]).toEqual([[0, 0, 0], []]);
  });

  it('stops at an extended arm', () => {
    const link = withPerson([
      [0.9, 4],
      [0.9, -4],
    ]);
    moveArm(link, { extension: 0.6 }, 4.2);
    expect(where(link)[1]).toBeCloseTo(0.29, 2);
  });

  it('does not appear until the robot has left the spot', () => {
    const link = withPerson([[-0.3, 0]]);
    expect([after(link, 1), link.read().people.positions]).toEqual([undefined, []]);
    drive(link, 0.5, 0, 2);
    expect(where(link)).toEqual([-0.3, 0]);
    expect(found(link)).not.toContain('person-contact ann');
  });
});
