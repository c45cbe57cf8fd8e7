import { z } from 'zod';
import { rosName } from './names.ts';
import { NAV2_DISTROS } from './nav2-distros.ts';

const plugin = z.string().max(200);

export const STACK_VELOCITY = '/pickbridge/stack_vel';
export const STACKS = {
  nav2: { version: 2, action: '/follow_path', type: 'nav2_msgs/FollowPath' },
  move_base: { version: 1, action: '/move_base', type: 'move_base_msgs/MoveBase' },
} as const;

/** The profile's `navigation` section. */
export const navigationSchema = z
  .strictObject({
    stack: z.enum(['nav2', 'move_base']).describe('It steers wherever a corridor fits'),
    distro: z.enum(NAV2_DISTROS).optional().describe('Nav2 needs it'),
    action: rosName.optional().describe('Default: `/follow_path` for Nav2, and `/move_base`'),
    velocity: rosName
      .default(STACK_VELOCITY)
      .describe("Remap the stack's `cmd_vel` to this. The base must not hear it"),
    stamped: z.boolean().optional().describe('The stack publishes TwistStamped. Default: only on Kilted'),
    corridor: z
      .number()
      .min(0.1)
      .max(1)
      .default(0.25)
      .describe("How far the stack may take the robot's centre from the path"),
    controller: plugin.optional().describe("Nav2's `controller_id`, if it has several"),
    goalChecker: plugin.optional().describe("Nav2's `goal_checker_id`, if it has several"),
    progressChecker: plugin.optional().describe("Nav2's `progress_checker_id`, from Jazzy on"),
  })
  .superRefine((section, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    if (section.stack === 'move_base') {
      for (const key of ['distro', 'controller', 'goalChecker', 'progressChecker'] as const)
        if (section[key] !== undefined) refuse(key, 'is only for nav2');
    } else if (section.distro === undefined) refuse('distro', 'is needed for nav2: humble, jazzy or kilted');
    else if (section.distro === 'humble' && section.progressChecker !== undefined)
      refuse('progressChecker', "is not in Humble's FollowPath");
  });

export type Navigation = z.infer<typeof navigationSchema>;

export function stackAction({ stack, action }: Navigation): string {
  return action ?? STACKS[stack].action;
}

export function isStamped({ stamped, distro }: Navigation): boolean {
  return stamped ?? distro === 'kilted';
}
