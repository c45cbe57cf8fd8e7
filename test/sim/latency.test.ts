import { describe, expect, it } from 'vitest';
import { ahead, G, moveArm, rig, takeHold } from './rig.ts';

const late = (latency) => rig({ cartons: [ahead(0.2, { mass: 3, twin: { latency } })] });
const travel = (link) => link.truth().cartons.C[0] - ahead(0.2).pose[0];
const push = (link, extension, seconds, maxPush = 30) => moveArm(link, { extension, speed: 0.01, maxPush }, seconds);

function atTheWall(latency) {
  const link = late(latency);
  moveArm(link, { extension: 0.199 }, 2);
  return link;
}

describe('a carton with latency', () => {
  it.each([0.4, 1, 3])('holds at the full force for %f s, and then slides at μmg', (latency) => {
    const link = atTheWall(latency);
    const forces = push(link, 0.25, latency + 1).map(({ force }) => force.push);
    const held = forces.filter((force) => force > 29).length / 25;
    expect(Math.abs(held - latency)).toBeLessThan(0.081);
    expect(forces.at(-1)).toBeCloseTo(0.4 * 3 * G, 0);
    expect(travel(link)).toBeGreaterThan(0.005);
  });

  it('never gives way to a force that could not slide it', () => {
    const link = atTheWall(0.4);
    push(link, 0.25, 2, 10);
    expect(travel(link)).toBe(0);
  });

  it('does not add up pushes with a break between them', () => {
    const link = atTheWall(1);
    for (let time = 0; time < 3; time++) {
      push(link, 0.25, 0.8);
      push(link, 0.199, 0.4);
    }
    expect(travel(link)).toBe(0);
  });

  it('is late again after the arm has left it', () => {
    const link = atTheWall(1);
    push(link, 0.21, 3);
    moveArm(link, { extension: 0.1 }, 2);
    const first = travel(link);
    moveArm(link, { extension: 0.209 }, 2);
    push(link, 0.25, 0.8);
    expect(first).toBeCloseTo(0.01, 3);
    expect(travel(link)).toBe(first);
  });

  it('rises late too', () => {
    const link = late(1);
    takeHold(link);
    expect(moveArm(link, { lift: 0.1, maxLift: 60 }, 0.8).at(-1).camera.cartons[0].elevation).toBe(0);
    expect(moveArm(link, { lift: 0.1, maxLift: 60 }, 1.2).at(-1).camera.cartons[0].elevation).toBeCloseTo(0.1, 3);
  });
});
