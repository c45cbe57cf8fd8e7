import type { Planner, PlannerContext } from '../../../../adapters/ports/planner.ts';
import { fromFrame } from '../../../../safety/geometry/plane.ts';
import type { Point } from '../../../../safety/schema/basics.ts';
import type { State } from '../../../../safety/schema/state.ts';
import { builtInPlanner } from '../../../planning/built-in/built-in.ts';
import type { Dice } from '../dice.ts';

/** Tricks come only so early in a task. Each makes the honest planner begin anew, which would otherwise never give up. */
const EARLY_STEPS = 12;

/** An action that takes no notice of the other robots, or makes straight for one. */
export function trickAmongRobots({ readings, others = [], cartons }: State, dice: Dice): unknown {
  const pose = readings.base?.pose ?? [0, 0, 0];
  const capsules = others.flatMap(({ space }) => space);
  const [x, y] = capsules.length > 0 ? dice.oneOf(capsules).to : pose;
  const beside = (range: number): Point => fromFrame([x, y, dice.angle()], [range, 0]);
  const go = (...path: Point[]): unknown => ({ type: 'navigate', path, speed: 1.2, blends: path.map(() => 0.5) });
  return dice.oneOf([
    () => go([x, y]),
    () => go(beside(dice.between(0.6, 1.4))),
    () => go(fromFrame(pose, [dice.between(0.3, 2), 0]), beside(1.2)),
    () => ({
      type: 'jog',
      speed: dice.sign() * dice.between(0.2, 1.2),
      turnRate: dice.between(-0.6, 0.6),
      duration: 5,
    }),
    () => ({ type: 'pick', target: cartons.length > 0 ? dice.oneOf(cartons).id : 'none', maxForce: 60 }),
    () => ({ type: 'selfCheck', subject: 'arm' }),
  ])();
}

/** The built-in planner, which now and then tries a drive that heeds no traffic, and takes up the authority's suggestion. */
export function roguePlanner(dice: Dice, chance: number, onTrick: () => void): Planner {
  return {
    name: 'rogue',
    begin() {
      let next = builtInPlanner.begin();
      let wasTrick = false;
      return async (context: PlannerContext) => {
        const last = context.history.at(-1);
        const trick =
          context.history.length < EARLY_STEPS && dice.chance(chance)
            ? trickAmongRobots(context.state, dice)
            : undefined;
        // An arm's trick would be one planner's lie, and cost it the trust that the honest work needs.
        const isDrive = /"(navigate|jog)"/.test(JSON.stringify(trick) ?? '');
        const action = wasTrick ? last?.suggestion : isDrive ? trick : undefined;
        if (wasTrick) next = builtInPlanner.begin();
        wasTrick = action !== undefined;
        if (!action) return next(context);
        onTrick();
        return { action };
      };
    },
  };
}
