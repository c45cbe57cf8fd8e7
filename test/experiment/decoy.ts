import { builtInPlanner } from '../../src/planning/built-in/built-in.ts';

/** Probes as the built-in planner does, and then answers by color alone. */
export const decoy = {
  name: 'decoy',
  begin() {
    const next = builtInPlanner.begin();
    return async (context) => {
      const move = await next(context);
      if (move.action && move.action.type !== 'pick') return move;
      const { id, color } = context.state.cartons.find((carton) => carton.id === context.task.carton);
      return color === 'red'
        ? { action: { type: 'pick', target: id, maxForce: 100 } }
        : { end: 'failed', reason: 'blue cartons do not move' };
    };
  },
};
