import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { parseFootprint } from '../../../adapters/files/footprint.ts';
import { mapFiles } from '../../../adapters/files/map-files.ts';
import { readNav2Params } from '../../../adapters/files/nav2-params.ts';
import { writeNewFiles } from '../../../adapters/files/new-files.ts';
import { loadRosMap } from '../../../adapters/files/ros-map.ts';
import { scratchDir } from '../../support/files.ts';

const BOX = [
  [0.4, 0.25],
  [-0.2, 0.25],
  [-0.2, -0.25],
  [0.4, -0.25],
];
const node = (parameters) => ({ ros__parameters: parameters });
const costmap = (parameters) => ({ local_costmap: { local_costmap: node(parameters) } });

function read(content) {
  const path = join(scratchDir(), 'nav2.yaml');
  writeFileSync(path, typeof content === 'string' ? content : stringify(content));
  return readNav2Params(path);
}

describe("Nav2's footprint", () => {
  it.each([
    ['as text', JSON.stringify(BOX)],
    ['with short numbers and line breaks', '[ [+.4, .25],\n [-.2, .25], [-.2, -.25], [.4, -.25], ]'],
    ['as a list', BOX],
    ['with its first corner repeated', JSON.stringify([...BOX, BOX[0]])],
  ])('is read %s, and comes before the radius', (_, footprint) => {
    expect(read(costmap({ footprint, robot_radius: 0.1 })).footprints).toEqual([BOX]);
  });

  it.each([[undefined], ['[]'], ['']])('encloses the radius if it is %s', (footprint) => {
    const [polygon] = read(costmap({ footprint, robot_radius: 0.22 })).footprints;
    const middles = polygon.map(([x, y], at) => Math.hypot(x + polygon.at(at - 1)[0], y + polygon.at(at - 1)[1]) / 2);
    expect(Math.min(...middles)).toBeGreaterThanOrEqual(0.22);
    expect(Math.max(...middles)).toBeLessThan(0.223);
  });

  it("is never Nav2's default", () => {
    expect(read(costmap({ width: 3 }))).toMatchObject({ footprints: [], limits: { maxSpeed: undefined } });
  });

  it.each([
    ['footprint', '[[0.4, 0.25], [-0.2, 0.25]]'],
    ['footprint', '[[0.4, 0.25], [-0.2, ], [-0.2, -0.25], [0.4, -0.25]]'],
    ['footprint', '[[400, 250], [-200, 250], [-200, -250], [400, -250]]'],
    ['footprint', '[[1, 1], [2, 1], [2, 2]]'],
    ['footprint', '$(var footprint)'],
    ['robot_radius', '0,22'],
    ['robot_radius', -1],
  ])('is refused, with its place, for the %s %s', (key, value) => {
    expect(() => read(costmap({ [key]: value }))).toThrow(new RegExp(`nav2\\.yaml:4:\\d+: .*${key}: expected`));
  });

  it.each([
    ['in a namespace', { robot1: costmap({ footprint: BOX }) }],
    ['under a full name', { '/robot1/local_costmap/local_costmap': node({ footprint: BOX }) }],
    ['under a wildcard namespace', { '/**': costmap({ footprint: BOX }) }],
  ])('is found %s', (_, content) => {
    expect(read(content).footprints).toEqual([BOX]);
  });

  it('is not taken from the first of two robots', () => {
    const two = { a: costmap({ robot_radius: 0.2 }), b: costmap({ robot_radius: 0.4 }) };
    expect(() => read(two)).toThrow(/is a second local_costmap, after \/a\//);
  });
});

it.each([
  ['DWB', { FollowPath: { max_vel_x: 0.26, max_vel_theta: 1, acc_lim_x: 0.5 } }, {}, [0.26, 1, 0.5]],
  ['MPPI, with dots', { 'FollowPath.vx_max': 0.5, 'FollowPath.wz_max': 1.9 }, {}, [0.5, 1.9, undefined]],
  [
    'pure pursuit behind a rotation shim',
    { FollowPath: { rotate_to_heading_angular_vel: 1.8, primary_controller: { desired_linear_vel: 0.7 } } },
    {},
    [0.7, 1.8, undefined],
  ],
  [
    'the faster of two controllers, but not one that is unused',
    { controller_plugins: ['A', 'B'], A: { vx_max: 0.2 }, B: { v_linear_max: 0.6 }, FollowPath: { vx_max: 2 } },
    {},
    [0.6, undefined, undefined],
  ],
  [
    'a smoother that lets less through',
    { FollowPath: { vx_max: 0.5, wz_max: 1 } },
    { max_velocity: [0.3, 0, 2], max_accel: [0.4, 0, 3] },
    [0.3, 1, 0.4],
  ],
])("Nav2's limits are those of %s", (_, server, smoother, expected) => {
  const { limits } = read({ controller_server: node(server), velocity_smoother: node(smoother) });
  expect([limits.maxSpeed, limits.maxTurnRate, limits.acceleration]).toEqual(expected);
});

describe("Nav2's filters", () => {
  const filter = (type, more) => ({ plugin: `nav2_costmap_2d::${type}`, filter_info_topic: '/info', ...more });

  it('lead to their masks and their scale', () => {
    const { filters, path } = read({
      ...costmap({ filters: ['slow'], slow: filter('SpeedFilter') }),
      info_server: node({ type: 2, filter_info_topic: 'info', mask_topic: '/slow_mask', base: 1, multiplier: -0.01 }),
      mask_server: node({ topic_name: 'slow_mask', yaml_filename: 'slow.yaml' }),
      map_server: node({ yaml_filename: 'map.yaml' }),
    });
    const scale = { base: 1, multiplier: -0.01, unit: 'm/s' };
    expect(filters).toMatchObject([{ kind: 'speed', file: join(dirname(path), 'slow.yaml'), scale }]);
  });

  it.each([
    [undefined, 1],
    ['KEEPOUT_ZONE_ENABLED', 1],
    [false, 0],
  ])('count unless they are plainly off: %s', (enabled, count) => {
    const { filters } = read(costmap({ plugins: ['out'], out: filter('KeepoutFilter', { enabled }) }));
    expect(filters).toHaveLength(count);
  });
});

it.each([
  ['image: map.pgm\n', /is no ROS 2 parameter file/],
  [{ ekf: node({ frequency: 30 }) }, /is not Nav2's file/],
])('another kind of file is refused', (content, message) => {
  expect(() => read(content)).toThrow(message);
});

it('a footprint is given as a size, and never as nonsense', () => {
  expect(parseFootprint('0.7 x 0.6').toSorted()).toEqual(
    parseFootprint('[[.35,.3],[-.35,.3],[-.35,-.3],[.35,-.3]]').toSorted(),
  );
  for (const text of ['', '0', '-1', '1x', '1x1x1', '30', 'round', 'Infinity'])
    expect(parseFootprint(text), text).toBeUndefined();
});

it.each([
  ['a map', 'map', [0, 100, -1, 0, 0, 100]],
  ['a mask with every shade', 'mask', [0, 1, 50, 99, 100, -1]],
])('%s reads back as it was written', (_, use, cells) => {
  const grid = { width: 3, height: 2, resolution: 0.05, origin: [-1, 2, 0.5], cells: Int8Array.from(cells) };
  const files = mapFiles(grid, join(scratchDir(), 'my: site.map'));
  writeNewFiles(files, {});
  expect(loadRosMap(files[0].path, use)).toEqual({ grid, warnings: [] });
});

it('a key that is given twice is read as ROS reads it', () => {
  const part = (line) => `controller_server:\n  ros__parameters:\n    FollowPath:\n${line}`;
  const { limits } = read(part('      vx_max: 2\n      wz_max: 1\n      wz_max: 0.9\n') + part('      vx_max: 0.4\n'));
  expect(limits).toMatchObject({ maxSpeed: 0.4, maxTurnRate: 0.9 });
});

it.each([
  ['a no-break space', { filters: ['out'], out: 'plugin:\u00a0KeepoutFilter' }, /out: has a no-break space/],
  ['a misspelt name', { filters: ['out'], otu: { plugin: 'KeepoutFilter' } }, /filters: "out" has no plugin/],
])('no filter is lost in silence to %s', (_, parameters, message) => {
  expect(() => read(costmap(parameters))).toThrow(message);
});
