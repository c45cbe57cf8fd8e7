import type { SkillGoal } from '../../ports/skill.ts';
import { didYouMean } from '../../text.ts';
import { fromPose } from '../sense/transform.ts';

type Values = Record<string, unknown>;

const MAX_DEPTH = 16;

function valuesOf({ carton, maxForce, gripForce }: SkillGoal, frame: string): Values {
  const always = { $frame: frame, $maxForce: maxForce, $gripForce: gripForce };
  if (!carton) return always;
  const { id, pose, z, size } = carton;
  const place = { $pose: fromPose(pose, z), $x: pose[0], $y: pose[1], $z: z, $yaw: pose[2] };
  return { ...always, $carton: id, ...place, $length: size[0], $width: size[1] };
}

/** A stow is not told of a carton. */
export function placeholdersOf(skill: SkillGoal['skill']): string[] {
  const carton: SkillGoal['carton'] = skill === 'stow' ? undefined : { id: '', size: [0, 0], pose: [0, 0, 0], z: 0 };
  return Object.keys(valuesOf({ skill, carton, maxForce: 0, gripForce: 0 }, ''));
}

export interface TemplateFlaw {
  path: string[];
  message: string;
}

/** rosbridge drops a message with a wrong field in silence, so a slip must be found when the profile is read. */
export function templateFlaws(template: unknown, known: readonly string[], path: string[] = []): TemplateFlaw[] {
  if (typeof template === 'string' && template.includes('$') && !known.includes(template)) {
    const hint = didYouMean(template, known);
    return [{ path, message: `a value with "$" must be exactly one of ${known.join(', ')}.${hint}` }];
  }
  if (template === null || (typeof template === 'number' && !Number.isFinite(template)))
    return [{ path, message: 'needs a value that a ROS message can hold' }];
  if (typeof template !== 'object') return [];
  if (path.length > MAX_DEPTH) return [{ path, message: 'is nested too deeply' }];
  return Object.entries(template).flatMap(([key, inner]) => templateFlaws(inner, known, [...path, key]));
}

export function filled(template: Values, goal: SkillGoal, frame: string): Values {
  const values = valuesOf(goal, frame);
  return JSON.parse(JSON.stringify(template), (_key, value: unknown) =>
    typeof value === 'string' && Object.hasOwn(values, value) ? values[value] : value,
  );
}
