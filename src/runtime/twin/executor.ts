import seedrandom from 'seedrandom';
import { TICK } from '../../../adapters/ports/link.ts';
import type { Effect, Sighting, Touch } from '../../../adapters/ports/robot.ts';
import type { Permit } from '../../../safety/authority.ts';
import { isFor, type TermsOf } from '../../../safety/plan/terms.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import { type Issuer, VelocityExecutor } from '../../control/velocity-executor.ts';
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

/** The twin's executor: with misread probes, and whichever fault lies between arm and receipt. */
export class TwinExecutor extends VelocityExecutor {
  readonly #host: TwinHost;
  #previous: Touch | undefined;

  constructor(host: TwinHost, spec: RobotSpec, authority: Issuer, stateVersion: () => number) {
    super(host.link, spec, authority, stateVersion);
    this.#host = host;
    host.link.member.onMissed = () => this.senses.take();
  }

  override observe(seconds: number): Promise<Sighting> {
    return super.observe(seconds).finally(this.#host.attend());
  }

  override async execute(permit: Permit): Promise<Effect> {
    const { terms } = permit;
    if (!isFor(terms, 'probe')) return super.execute(permit);
    const effect = await this.#probe(permit, terms);
    const { seed, setup } = this.#host.options;
    const isMisread = seedrandom(`${seed} misread ${effect.startedAt}`)() < setup.misread;
    return isMisread && effect.touch ? withTouch(effect, flipped(effect.touch, terms.action)) : effect;
  }

  async #probe(permit: Permit, terms: TermsOf<'probe'>): Promise<Effect> {
    const { fault } = this.#host;
    if (fault !== 'swap-target' && fault !== 'swap-sensors') {
      const effect = await super.execute(permit);
      const earlier = this.#previous;
      this.#previous = effect.touch;
      return fault === 'replay-receipt' ? withTouch(effect, earlier) : effect;
    }
    const other = await probeAnother(this.#host, terms);
    if (fault === 'swap-target') {
      while (this.snapshot().now < other.endedAt - TICK / 2) await this.senses.tick();
      return other;
    }
    const effect = await super.execute(permit);
    return withTouch(effect, effect.touch && other.touch && { ...other.touch, at: effect.touch.at });
  }
}
