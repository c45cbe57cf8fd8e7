// The peer of the route search. It works on the map's own cells, and shares no code with the planner.
import FlatQueue from 'flatqueue';

/** Gaps are measured up to this, in metres. */
const FAR = 1.2;
const STEPS = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => [x, y, Math.hypot(x, y)])).filter(([x, y]) => x || y);

export class Grid {
  /** The map and its keep-out mask must have the same cells, and not be turned. */
  constructor({ map, keepoutMask }) {
    const { width, height, resolution, origin } = map;
    Object.assign(this, { width, height, resolution, origin });
    const isBlocked = (x, y) =>
      x < 0 || x >= width || y < 0 || y >= height || map.cells[y * width + x] || keepoutMask.cells[y * width + x] > 0;
    /** From each cell's centre to the nearest blocked square. */
    this.gaps = new Float32Array(width * height).fill(FAR);
    for (let y = -1; y <= height; y++) {
      for (let x = -1; x <= width; x++) {
        if (!isBlocked(x, y)) continue;
        if (STEPS.some(([dx, dy]) => !isBlocked(x + dx, y + dy))) this.#stamp(x, y);
        else if (x >= 0 && x < width && y >= 0 && y < height) this.gaps[y * width + x] = 0;
      }
    }
  }

  #stamp(column, row) {
    const { width, height, resolution, gaps } = this;
    const reach = Math.ceil(FAR / resolution);
    for (let y = Math.max(0, row - reach); y <= Math.min(height - 1, row + reach); y++) {
      for (let x = Math.max(0, column - reach); x <= Math.min(width - 1, column + reach); x++) {
        const [dx, dy] = [Math.max(0, Math.abs(x - column) - 0.5), Math.max(0, Math.abs(y - row) - 0.5)];
        gaps[y * width + x] = Math.min(gaps[y * width + x], resolution * Math.sqrt(dx * dx + dy * dy));
      }
    }
  }

  cellAt([x, y]) {
    const { origin, resolution, width } = this;
    return Math.floor((y - origin[1]) / resolution) * width + Math.floor((x - origin[0]) / resolution);
  }

  centreOf(cell) {
    const { origin, resolution, width } = this;
    return [cell % width, Math.floor(cell / width)].map((index, axis) => origin[axis] + (index + 0.5) * resolution);
  }

  /** The least gap of the cells that a line of points passes through. */
  clearanceOf(points) {
    let least = FAR;
    for (const [leg, [x, y]] of points.slice(1).entries()) {
      const [fromX, fromY] = points[leg];
      const samples = Math.ceil((4 * Math.hypot(x - fromX, y - fromY)) / this.resolution);
      for (let sample = 0; sample <= samples; sample++) {
        const share = sample / samples;
        least = Math.min(least, this.gaps[this.cellAt([fromX + share * (x - fromX), fromY + share * (y - fromY)])]);
      }
    }
    return least;
  }

  /** The length of the shortest 8-connected route through cells with at least this gap, by A*. */
  shortest(start, goal, clearance) {
    const { width, gaps } = this;
    const estimate = (cell) => {
      const across = Math.abs((cell % width) - (goal % width));
      const up = Math.abs(Math.floor(cell / width) - Math.floor(goal / width));
      return Math.max(across, up) + (Math.SQRT2 - 1) * Math.min(across, up);
    };
    const reached = new Float64Array(gaps.length).fill(Infinity);
    const isDone = new Uint8Array(gaps.length);
    const open = new FlatQueue();
    reached[start] = 0;
    for (let cell = start; cell !== undefined && cell !== goal; cell = open.pop()) {
      if (isDone[cell]) continue;
      isDone[cell] = 1;
      for (const step of STEPS) {
        const next = cell + step[1] * width + step[0];
        const cost = reached[cell] + step[2];
        if (!(gaps[next] >= clearance && cost < reached[next])) continue;
        reached[next] = cost;
        open.push(next, cost + estimate(next));
      }
    }
    return reached[goal] * this.resolution;
  }
}
