import { describe, expect, it } from 'vitest';
import { partOf, poseAlong, poseGap, split, standing, travel } from '../../../safety/geometry/motion.ts';
import * as plane from '../../../safety/geometry/plane.ts';
import { Shape } from '../../../safety/geometry/shape.ts';
import { corners, edge, points, tidy } from '../support/scene.ts';

const { PI } = Math;

describe('the plane', () => {
  it('wraps angles into (-π, π]', () => {
    expect(tidy([0, 3, -3, PI, -PI, 4, -4, 20].map(plane.wrapAngle))).toEqual(
      tidy([0, 3, -3, PI, PI, 4 - 2 * PI, 2 * PI - 4, 20 - 6 * PI]),
    );
  });

  it('clamps', () => {
    expect([-1, 1, 3].map((value) => plane.clamp(value, 0, 2))).toEqual([0, 1, 2]);
  });

  it('moves poses between frames', () => {
    const frame = [1, 2, Math.atan2(3, 4)];
    expect(tidy(plane.poseFromFrame(frame, [5, 10, 3]))).toEqual(tidy([-1, 13, frame[2] + 3 - 2 * PI]));
    expect(tidy(plane.poseIntoFrame(frame, [-1, 13, 1]))).toEqual(tidy([5, 10, 1 - frame[2]]));
    expect(plane.poseFromFrame(plane.ORIGIN, [1, 2, 3])).toEqual([1, 2, 3]);
  });

  it('makes rectangles and boxes', () => {
    const rectangle = plane.rectangle([1, 2, 0], [4, 6]);
    expect(rectangle).toEqual(points(3, 5, -1, 5, -1, -1, 3, -1));
    expect(plane.grow(plane.boxOf(rectangle), 1)).toEqual({ minX: -2, minY: -2, maxX: 4, maxY: 6 });
  });

  it('tells inside from outside, for either winding, also level with a corner', () => {
    const arrow = points(1, 1, 5, 3, 1, 5, 3, 3);
    for (const polygon of [arrow, arrow.toReversed()]) {
      const isInside = (point) => plane.encloses(plane.edgesOf(polygon), point);
      expect(points(4, 3, 2.9, 2, 2.1, 2, 2.9, 4).map(isInside)).toEqual([true, true, true, true]);
      expect(points(2, 3, 6, 3, 3.1, 2, 1.9, 2, 0, 1, 0, 5).some(isInside)).toBe(false);
    }
  });

  it('finds the nearest point of an edge', () => {
    const slope = edge(1, 2, 9, 8);
    const around = points(2, 9, -2, -2, 12, 12);
    expect(around.map((point) => plane.nearestOnEdge(point, slope))).toEqual(points(5, 5, 1, 2, 9, 8));
    expect(around.map((point) => plane.pointGap(point, slope))).toEqual([5, 5, 5]);
    expect(plane.pointGap([4, 6], edge(1, 2, 1, 2))).toBe(5);
  });

  it('measures between edges', () => {
    const gap = (...other) => plane.edgeGap(edge(1, 1, 5, 5), edge(...other));
    expect([gap(1, 5, 5, 1), gap(2, 3, 2.1, 1), gap(3, 3, 3, 9), gap(4, 4, 9, 9)]).toEqual([0, 0, 0, 0]);
    expect([gap(6, 0, 6, 9), gap(0, 0, 9, 0), gap(8, 9, 12, 13), gap(8, 9, 9, 10)]).toEqual([1, 1, 5, 5]);
    expect(tidy([gap(1, 5, 2, 4), gap(2, 4, 1, 5), gap(6, 6, 7, 7)])).toEqual(tidy(Array(3).fill(Math.SQRT2)));
  });
});

describe('a shape', () => {
  it('is the union of its parts', () => {
    const shape = new Shape([corners(-1, -1, 1, 1), corners(0, 0, 3, 4)]);
    expect(shape.radius).toBe(5);
    expect(points(-0.5, -0.5, 2, 2, 5, 2, -3, 0).map((point) => shape.gapTo(point))).toEqual([0, 0, 2, 2]);
  });
});

describe('a motion', () => {
  it('follows a line, a turn or an arc', () => {
    const from = [1, 2, 0];
    expect(poseAlong(standing(from), 1)).toEqual(from);
    expect(poseAlong({ from, distance: -4, turn: 0 }, 0.5)).toEqual([-1, 2, 0]);
    expect(tidy(poseAlong({ from, distance: 2 * PI, turn: PI }, 0.5))).toEqual(tidy([3, 4, PI / 2]));
  });

  it('is cut into parts', () => {
    const motion = { from: [0, 0, 0], distance: 4, turn: 2 };
    expect(partOf(motion, 0.25, 0.75)).toEqual({ from: poseAlong(motion, 0.25), distance: 2, turn: 1 });
    expect(split(motion, 2, 4, 9)).toEqual([partOf(motion, 0, 0.5), partOf(motion, 0.5, 1)]);
    expect([split(motion, 2, 3.9, 9).length, split(motion, 2, 0.1, 9).length]).toEqual([3, 9]);
    expect(split(standing([1, 1, 1]), 2, 1, 9)).toEqual([standing([1, 1, 1])]);
  });

  it('bounds how far any part of the robot goes', () => {
    expect(travel({ distance: -1, turn: -2 }, 3)).toBe(7);
    expect(poseGap([0, 0, 3], [3, 4, -3], 2)).toBeCloseTo(5 + 2 * (2 * PI - 6));
  });
});
