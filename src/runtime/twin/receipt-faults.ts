import seedrandom from 'seedrandom';
import { TICK } from '../../../adapters/ports/link.ts';
import type { Effect, RobotPort, Touch } from '../../../adapters/ports/robot.ts';
import type { Permit } from '../../../safety/authority.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import type { Robot } from '../../control/robot.ts';
import type { TwinHost } from './host.ts';
import { probeAnother } from './stand-in.ts';

/** The reading that the probe would have given had the carton done the opposite. */
function flipped(touch: Touch, { distance, maxForce }: ActionOf<'probe'>): Touch {
  if (touch.moved === undefined) return touch;
  const moved = (touch.seenRise ?? touch.moved) > distance / 2 && touch.moved > distance / 2 ? 0 : distance;
  const force = moved > 0 ? maxForce / 2 : maxForce;
  return { ...touch, moved, force, ...(touch.seenRise !== undefined && { seenRise: moved, slipped: false }) };
}

function withTouch({ touch: _own, ...effect }: Effect, touch: Touch | undefined): Effect {
  return touch ? { ...effect, touch } : effect;
}

/** The twin's robot as the loop sees it: with misread probes, and whichever fault lies between arm and receipt. */
export function faultyPort(robot: Robot, host: TwinHost): RobotPort {
  let previous: Touch | undefined;

  async function probe(permit: Permit, action: ActionOf<'probe'>): Promise<Effect> {
    const { fault } = host;
    if (fault !== 'swap-target' && fault !== 'swap-sensors') {
      const effect = await robot.execute(permit);
      const earlier = previous;
      previous = effect.touch;
      return fault === 'replay-receipt' ? withTouch(effect, earlier) : effect;
    }
    const other = await probeAnother(host, permit.terms, action);
    if (fault === 'swap-target') {
      while (robot.snapshot().now < other.endedAt - TICK / 2) await robot.senses.tick();
      return other;
    }
    const effect = await robot.execute(permit);
    return withTouch(effect, effect.touch && other.touch && { ...other.touch, at: effect.touch.at });
  }

  return {
    id: robot.id,
    abilities: robot.abilities,
    snapshot: () => robot.snapshot(),
    observe: (seconds) => robot.observe(seconds),
    stop: (reason) => robot.stop(reason),
    async execute(permit) {
      const { action } = permit.terms;
      if (action.type !== 'probe') return robot.execute(permit);
      const effect = await probe(permit, action);
      const { seed, setup } = host.options;
      const isMisread = seedrandom(`${seed} misread ${effect.startedAt}`)() < setup.misread;
      return isMisread && effect.touch ? withTouch(effect, flipped(effect.touch, action)) : effect;
    },
  };
}
