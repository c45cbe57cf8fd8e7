import type { Point } from '../../../safety/schema/basics.ts';
import { type RobotSpec, robotSchema } from '../../../safety/schema/site.ts';
import { agreedFootprint, footprintSchema, POLYGON, parseFootprint } from '../../files/footprint.ts';
import type { Nav2Params } from '../../files/nav2-params.ts';
import { InputError } from '../../input-error.ts';
import { place } from '../sense/transform.ts';
import type { BaseLimits } from './base-limits.ts';
import type { Interview } from './interview.ts';
import type { Survey } from './survey.ts';
import type { Wiring } from './wiring.ts';

export type Body = Pick<RobotSpec, 'footprint' | 'poseError' | keyof BaseLimits>;

/** Above `most`, the unit is likely to be wrong. */
const FIGURES = {
  maxSpeed: { flag: 'max-speed', most: 10, unit: 'm/s', text: 'How fast may the robot drive' },
  maxTurnRate: { flag: 'max-turn-rate', most: 10, unit: 'rad/s', text: 'How fast may it turn' },
  braking: { flag: 'braking', most: 10, unit: 'm/s²', text: 'How hard does it brake, loaded and on the worst floor' },
  turnBraking: { flag: 'turn-braking', most: 20, unit: 'rad/s²', text: 'How hard does it brake a turn' },
  poseError: {
    flag: 'pose-error',
    most: 1,
    unit: 'metres',
    text: 'How far may its localization be off (AMCL: about 0.1)',
  },
} as const;

const lowest = (...values: (number | undefined)[]): number | undefined =>
  values.filter((value) => value !== undefined).sort((a, b) => a - b)[0];

/** Nav2's decelerations only shape its own commands, so they say nothing of the brakes. */
export async function findBody(
  interview: Interview,
  nav2: Nav2Params | undefined,
  live: { survey: Survey; wiring: Wiring } | undefined,
): Promise<{ [K in keyof Body]: Body[K] | undefined }> {
  const footprints = nav2?.footprints.length ? nav2.footprints : live ? publishedFootprints(live) : [];
  const why = footprints.length > 1 ? "The costmaps' footprints differ" : 'No footprint was found';
  const footprint = await interview.settle(
    { flag: 'footprint', text: `${why}. Give a radius, LENGTHxWIDTH or [[x, y], …], in metres.`, parse: toFootprint },
    agreedFootprint(footprints),
  );

  const { limits = {}, guard, poseError } = live?.wiring ?? {};
  const figure = (key: keyof typeof FIGURES, found?: number): Promise<number | undefined> => {
    const { flag, most, unit, text } = FIGURES[key];
    const parse = (answer: string): number => {
      if (Number(answer) > 0 && Number(answer) <= most) return Number(answer);
      throw new InputError(`give a number above 0 and up to ${most}, in ${unit}.`);
    };
    return interview.settle({ flag, text: `${text}, in ${unit}?`, parse }, (found ?? 0) <= most ? found : undefined);
  };
  // The guard's limits are caps that may never have been set, so they lower a figure and supply none.
  const capped = (key: 'maxSpeed' | 'maxTurnRate', cap?: number): number | undefined => {
    const found = lowest(limits[key], nav2?.limits[key]);
    return found && lowest(found, cap);
  };
  const { acceleration, poseError: leastError } = robotSchema.parse({ id: 'default', pose: [0, 0, 0] });
  return {
    footprint,
    maxSpeed: await figure('maxSpeed', capped('maxSpeed', guard?.limits.speed)),
    maxTurnRate: await figure('maxTurnRate', capped('maxTurnRate', guard?.limits.turnRate)),
    acceleration: lowest(acceleration, limits.acceleration, nav2?.limits.acceleration),
    braking: await figure('braking', limits.braking),
    turnBraking: await figure('turnBraking', limits.turnBraking),
    poseError: await figure('poseError', poseError && Math.max(Number(poseError.toFixed(3)), leastError)),
  };
}

function toFootprint(answer: string): Point[] {
  const footprint = parseFootprint(answer);
  if (footprint === undefined)
    throw new InputError(`give a radius such as 0.3, a size such as 0.7x0.6, or ${POLYGON}.`);
  return footprint;
}

/** A costmap publishes its footprint where the robot stands, in the costmap's own frame. */
function publishedFootprints({ survey, wiring }: { survey: Survey; wiring: Wiring }): Point[][] {
  return [...survey.footprints.values()].flatMap((samples) => {
    const last = samples.at(-1);
    const frame = last && wiring.locate(last.header.frame_id);
    if (!last || !frame) return [];
    const corners = last.polygon.points.map((point) => place(frame, point)).map(({ x, y }) => [x, y]);
    const { data } = footprintSchema.safeParse(corners);
    return data ? [data] : [];
  });
}
