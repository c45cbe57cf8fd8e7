import { Document, isMap, isScalar, isSeq, visit } from 'yaml';
import type { Pose } from '../../../safety/schema/basics.ts';
import { type Carton, type RobotSpec, robotSchema } from '../../../safety/schema/site.ts';
import type { SpeedScale } from '../../files/nav2-params.ts';
import type { Body } from './body.ts';
import type { ProfileDraft } from './wiring.ts';

export interface SiteDraft {
  name: string;
  map: string;
  keepoutMask?: string;
  speedMask?: SpeedScale & { file: string };
  robot: Body & { id: string; pose: Pose; arm?: Partial<RobotSpec['arm']> };
  cartons: Carton[];
}

const inMillimetres = (_key: unknown, item: unknown): unknown =>
  typeof item === 'number' ? Number(item.toFixed(3)) + 0 : item;

function inline(value: unknown, replacer?: typeof inMillimetres): string {
  const document = new Document(value, replacer ?? null, { flow: true, aliasDuplicateObjects: false });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false }).trim();
}

export function siteText({ name, map, keepoutMask, speedMask, robot, cartons }: SiteDraft): string {
  const { id, pose, arm, ...body } = robot;
  const defaults = robotSchema.parse({ id, pose });
  const { deckHeight, width, padFriction } = defaults.arm;
  const lines = [
    '# A pickbridge site. Units are metres, radians, seconds, kilograms and newtons. A pose is [x, y, yaw].',
    'version: 1',
    `name: ${JSON.stringify(name)}`,
    '',
    '# Occupied and unknown cells are blocked, and so is all outside the map.',
    `map: ${JSON.stringify(map)}`,
    ...(keepoutMask ? [`keepoutMask: ${JSON.stringify(keepoutMask)}`] : []),
    ...(speedMask ? [`speedMask: ${JSON.stringify(speedMask)}`] : []),
    '',
    'robots:',
    `  - id: ${JSON.stringify(id)}`,
    `    pose: ${inline(pose, inMillimetres)}`,
    ...Object.entries(body).map(([key, value]) => `    ${key}: ${inline(value)}`),
    ...(arm ? ['    arm:', ...Object.entries(arm).map(([key, value]) => `      ${key}: ${value}`)] : []),
    ...(arm
      ? Object.entries({ deckHeight, width, padFriction }).map(
          ([key, value]) => `      # ${key}: ${value} # the default; measure it`,
        )
      : []),
    `    # reaction: ${defaults.reaction} # the default; doctor holds the link's delay against it`,
    '',
    '# Kinds: keepout, limit, restricted, approval, people. Mark stairs, ramps and glass, which a scanner misses.',
    'zones:',
    '  # - { id: stairs, kind: keepout, polygon: [[6, 0], [7.5, 0], [7.5, 2], [6, 2]] }',
    '',
    '# Where cartons are to end up.',
    'bays:',
    '  # - { id: bay-1, pose: [2, 2, 0], size: [1, 1] }',
    '',
    `# What the inventory claims.${cartons.length > 0 ? ' These were in view.' : ''}`,
    'cartons:',
    ...cartons.map((carton) => `  - ${inline(carton, inMillimetres)}`),
    '  # - { id: C-1, pose: [4, 2, 0], size: [0.4, 0.3], mass: 5 }',
  ];
  return `${lines.join('\n')}\n`;
}

export function profileText(profile: ProfileDraft): string {
  const document = new Document(profile, { aliasDuplicateObjects: false });
  visit(document, (_, node, path) => {
    const isLeaf = isMap(node)
      ? node.items.every(({ value }) => isScalar(value))
      : isSeq(node) && node.items.every(isScalar);
    if ((isMap(node) || isSeq(node)) && isLeaf && path.length > 3) node.flow = true;
  });
  document.commentBefore = ' Written by pickbridge init. docs/reference.md lists every key.';
  return document.toString({ lineWidth: 0 });
}
