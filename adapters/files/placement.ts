import { poseFromFrame } from '../../safety/geometry/plane.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { Grid } from '../../safety/schema/site.ts';

/** Free radius around the places, in passages. The first that the map has is taken. */
const ROOMS = [2.7, 2.1, 1.6, 1.2, 1];
/** The least distance between two of the places, in passages, tried in turn. */
const SPACINGS = [5.3, 2.7];
/** How far from a carton the robot stands to pick it, in passages. */
const STANDOFF = 1.6;
/** A finer map is searched in larger blocks. */
const BLOCKS_PER_PASSAGE = 7.5;
const MAX_REGIONS = 5;

export interface Placement {
  robot: Pose;
  carton: Pose;
  bay: Pose;
}

/** Blocks with a blocked border, so that every free block has all its neighbours. */
interface Floor {
  width: number;
  /** A block's side in metres. */
  step: number;
  passage: number;
  /** From each block's centre to the nearest blocked one, in metres. */
  room: Float32Array;
}

/** Finds three roomy places and a way between them. The robot can turn wherever `passage` metres are free all round. */
export function findPlacement(grid: Grid, passage: number): Placement | undefined {
  const floor = floorOf(grid, passage);
  const roomAt = (block: number): number => floor.room[block] ?? 0;
  for (const region of regionsOf(floor).slice(0, MAX_REGIONS)) {
    const start = region.reduce((best, block) => (roomAt(block) > roomAt(best) ? block : best));
    const cameFrom = new Int32Array(floor.room.length);
    const reached = flood(floor, start, cameFrom);
    const facingAwayFromStart = (block: number): Pose => {
      let stand = block;
      while (stand !== start && distance(floor, stand, block) < STANDOFF * passage) stand = cameFrom[stand] ?? start;
      return poseOf(grid, floor, block, stand);
    };
    for (const room of ROOMS) {
      const roomy = reached.filter((block) => roomAt(block) >= room * passage);
      for (const spacing of SPACINGS) {
        const apart = (a: number, b: number): boolean => distance(floor, a, b) >= spacing * passage;
        // The bay is the nearer of the two, so the carton cannot block the way to it.
        const bay = roomy.find((block) => apart(block, start));
        const carton = bay && roomy.find((block) => apart(block, start) && apart(block, bay));
        if (!bay || !carton) continue;
        return {
          robot: facingAwayFromStart(start),
          carton: facingAwayFromStart(carton),
          bay: facingAwayFromStart(bay),
        };
      }
    }
  }
  return undefined;
}

function floorOf({ width: columns, height: rows, resolution, cells }: Grid, passage: number): Floor {
  const merged = Math.max(1, Math.round(passage / BLOCKS_PER_PASSAGE / resolution));
  const step = merged * resolution;
  const [width, height] = [Math.floor(columns / merged) + 2, Math.floor(rows / merged) + 2];
  const room = new Float32Array(width * height);
  for (let row = 1; row < height - 1; row++) room.fill(Infinity, row * width + 1, (row + 1) * width - 1);
  cells.forEach((cell, index) => {
    if (cell === 0) return;
    room[(Math.floor(index / columns / merged) + 1) * width + Math.floor((index % columns) / merged) + 1] = 0;
  });

  // A chamfer distance transform: one pass forwards, one backwards.
  for (const sign of [1, -1]) {
    for (let count = 0, block = sign > 0 ? 0 : room.length - 1; count < room.length; count++, block += sign) {
      const behind = (offset: number): number => room[block - sign * offset] ?? 0;
      const straight = Math.min(behind(1), behind(width)) + step;
      const diagonal = Math.min(behind(width - 1), behind(width + 1)) + step * Math.SQRT2;
      room[block] = Math.min(room[block] ?? 0, straight, diagonal);
    }
  }
  return { width, step, passage, room };
}

/** The blocks that the robot can drive to, nearest first. `cameFrom` gets the way back, and is 0 where not yet reached. */
function flood(floor: Floor, start: number, cameFrom: Int32Array): number[] {
  const reached = [start];
  cameFrom[start] = start;
  for (const block of reached) {
    for (const next of [block + 1, block - 1, block + floor.width, block - floor.width]) {
      if (cameFrom[next] !== 0 || (floor.room[next] ?? 0) < floor.passage) continue;
      cameFrom[next] = block;
      reached.push(next);
    }
  }
  return reached;
}

/** Largest first. */
function regionsOf(floor: Floor): number[][] {
  const cameFrom = new Int32Array(floor.room.length);
  const regions: number[][] = [];
  floor.room.forEach((room, block) => {
    if (room >= floor.passage && cameFrom[block] === 0) regions.push(flood(floor, block, cameFrom));
  });
  return regions.sort((a, b) => b.length - a.length);
}

function offsetOf({ width, step }: Floor, from: number, to: number): [number, number] {
  return [((to % width) - (from % width)) * step, (Math.floor(to / width) - Math.floor(from / width)) * step];
}

function distance(floor: Floor, a: number, b: number): number {
  return Math.hypot(...offsetOf(floor, a, b));
}

/** A block's centre in the map frame, facing away from the block `from`. */
function poseOf(grid: Grid, floor: Floor, block: number, from: number): Pose {
  const [across, up] = offsetOf(floor, floor.width + 1, block);
  const [dx, dy] = offsetOf(floor, from, block);
  const [x, y, yaw] = poseFromFrame(grid.origin, [across + floor.step / 2, up + floor.step / 2, Math.atan2(dy, dx)]);
  const rounded = (value: number): number => Number(value.toFixed(2));
  return [rounded(x), rounded(y), rounded(yaw)];
}
