import { InputError } from '../../adapters/input-error.ts';
import { wrapAngle } from '../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../safety/schema/basics.ts';

const NUMBER = '[-+]?(?:\\d{1,6}(?:\\.\\d+)?|\\.\\d+)';
/** One separator throughout, so that "3,5 4" is not read as three numbers. */
const POSE = new RegExp(
  `^(?:(?:the )?(?:pose|position|point) )?[[(]? ?(?<x>${NUMBER})(?<between> ?, ?| )(?<y>${NUMBER})` +
    `(?:(?:\\k<between>|(?: ?[\\])])?,? (?:facing|heading) )(?<yaw>${NUMBER}) ?(?<unit>°|deg(?:rees)?|rad(?:ians)?)?)? ?[\\])]?$`,
  'i',
);

/** Reads "3, 4", "[3, 4, 1.57]" or "(3, 4) facing 90°". Undefined for other text. */
export function poseIn(text: string): Point | Pose | undefined {
  const { x, y, yaw, unit } = POSE.exec(text.replaceAll('−', '-'))?.groups ?? {};
  if (x === undefined) return undefined;
  if (yaw === undefined) return [Number(x), Number(y)];
  if (unit === undefined && Math.abs(Number(yaw)) > 2 * Math.PI)
    throw new InputError(`A heading is in radians. For degrees, write "${yaw}°" or "${yaw} degrees".`);
  return [
    Number(x),
    Number(y),
    wrapAngle(/^(?:°|deg)/i.test(unit ?? '') ? (Number(yaw) * Math.PI) / 180 : Number(yaw)),
  ];
}
