import type { Pose } from '../../safety/schema/basics.ts';
import type { Grid } from '../../safety/schema/site.ts';

/** In metres. A finer map is searched in blocks of this size. */
const BLOCK = 0.1;
/** The default robot can turn wherever this much is free all round. */
const PASSAGE = 0.75;
/** Free radius around the three places: the first that the map has is taken. */
const ROOMS = [2, 1.6, 1.2, 0.9, PASSAGE];
/** The least distance between two of the places, tried in turn. */
const SPACINGS = [4, 2];
/** How far from a carton the robot stands to pick it. */
const STANDOFF = 1.2;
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
  /** From each block's centre to the nearest blocked one, in metres. */
  room: Float32Array;
}

/** Finds three roomy places with a wide way between them, if the map has them. */
export function findPlacement(grid: Grid): Placement | undefined {
  const floor = floorOf(grid);
  const regions = regionsOf(floor).slice(0, MAX_REGIONS);
  for (const region of regions) {
    const start = region.reduce((best, block) => ((floor.room[block] ?? 0) > (floor.room[best] ?? 0) ? block : best));
    for (const room of ROOMS) {
      for (const spacing of SPACINGS) {
        const blocks = placeAround(floor, start, room, spacing);
        if (!blocks) continue;
        const pose = (block: number, from: number): Pose => poseOf(grid, floor, block, from);
        return {
          robot: pose(start, start),
          carton: pose(blocks.carton, blocks.stand),
          bay: pose(blocks.bay, blocks.bay),
        };
      }
    }
  }
  return undefined;
}

function floorOf({ width: columns, height: rows, resolution, cells }: Grid): Floor {
  const merged = Math.max(1, Math.round(BLOCK / resolution));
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
  return { width, step, room };
}

/** The blocks that the robot can drive to, nearest first. `cameFrom` gets the way back, and is 0 where not yet reached. */
function flood(floor: Floor, start: number, cameFrom: Int32Array, isOpen?: (block: number) => boolean): number[] {
  const reached = [start];
  cameFrom[start] = start;
  for (const block of reached) {
    for (const next of [block + 1, block - 1, block + floor.width, block - floor.width]) {
      if (cameFrom[next] !== 0 || (floor.room[next] ?? 0) < PASSAGE || isOpen?.(next) === false) continue;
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
    if (room >= PASSAGE && cameFrom[block] === 0) regions.push(flood(floor, block, cameFrom));
  });
  return regions.sort((a, b) => b.length - a.length);
}

function offsetOf({ width, step }: Floor, from: number, to: number): [number, number] {
  return [((to % width) - (from % width)) * step, (Math.floor(to / width) - Math.floor(from / width)) * step];
}

function placeAround(
  floor: Floor,
  start: number,
  room: number,
  spacing: number,
): { carton: number; stand: number; bay: number } | undefined {
  const distance = (a: number, b: number): number => Math.hypot(...offsetOf(floor, a, b));
  const suits = (block: number, others: number[]): boolean =>
    (floor.room[block] ?? 0) >= room && others.every((other) => distance(block, other) >= spacing);

  const cameFrom = new Int32Array(floor.room.length);
  const carton = flood(floor, start, cameFrom).find((block) => suits(block, [start]));
  if (carton === undefined) return undefined;
  let stand = carton;
  while (distance(stand, carton) < STANDOFF) stand = cameFrom[stand] ?? start;

  const clearOfCarton = (block: number): boolean => distance(block, carton) >= STANDOFF;
  const bay = flood(floor, start, cameFrom.fill(0), clearOfCarton).find((block) => suits(block, [start, carton]));
  return bay === undefined ? undefined : { carton, stand, bay };
}

/** A block's centre in the map frame, facing away from the block `from`. */
function poseOf({ origin: [x, y, yaw] }: Grid, floor: Floor, block: number, from: number): Pose {
  const [across, up] = offsetOf(floor, floor.width + 1, block).map((metres) => metres + floor.step / 2) as [
    number,
    number,
  ];
  const [dx, dy] = offsetOf(floor, from, block);
  const rounded = (value: number): number => Number(value.toFixed(2));
  return [
    rounded(x + across * Math.cos(yaw) - up * Math.sin(yaw)),
    rounded(y + across * Math.sin(yaw) + up * Math.cos(yaw)),
    rounded(yaw + Math.atan2(dy, dx)),
  ];
}
