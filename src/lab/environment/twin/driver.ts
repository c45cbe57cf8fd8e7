import type { Proposal, StepReport } from '../../../../adapters/ports/planner.ts';
import type { ActionOf } from '../../../../safety/schema/action.ts';
import type { Identity } from '../../../../safety/schema/basics.ts';
import type { RouteRequest } from '../../../planning/tools/requests.ts';
import { routeTo } from '../../../planning/tools/route.ts';
import type { Bridge } from '../../../runtime/bridge.ts';
import { describeAction, describeEffect } from '../../../state/describe.ts';
import { isLikely, type StateSummary, type TouchKind } from '../environment.ts';
import type { Command } from './commands.ts';
import { beliefOn, situationOf } from './outlook.ts';
import { touchOf } from './touches.ts';

/** What came of one command. */
export interface Done {
  message: string;
  carriedOut: boolean;
  reports: StepReport[];
  touched?: StateSummary['touched'];
}

/** A trip may take several moves: to get clear, and to go on after a person has passed. */
const MAX_MOVES = 8;

function told({ action, effect, outcome, reason }: StepReport): string {
  return `${describeAction(action)}: ${effect ? `${describeEffect(effect)}; ` : ''}${outcome}, ${reason}.`;
}

/** Turns commands into proposals. It has no way to the robot but the bridge's. */
export class Driver {
  readonly #bridge: Bridge;
  readonly #identity: Identity;
  #placing: ActionOf<'place'> | undefined;

  constructor(bridge: Bridge, identity: Identity) {
    this.#bridge = bridge;
    this.#identity = identity;
  }

  /** The bay to which the load has been brought. */
  get bay(): string | undefined {
    return this.#placing?.bay;
  }

  async carryOut(command: Command): Promise<Done> {
    switch (command.verb) {
      case 'look':
        await this.#bridge.look();
        return { message: 'The picker looks around.', carriedOut: true, reports: [] };
      case 'wait':
        return this.#single({ action: { type: 'selfCheck', subject: 'sensors' }, why: 'wait' });
      case 'retract':
        return this.#single({ action: { type: 'retract' } });
      case 'inspect':
        return this.#single({ action: { type: 'inspect', target: command.carton } });
      case 'go':
        return this.#go(command.to);
      case 'place':
        return this.#place(command.bay);
      default:
        return this.#touch(command.verb, command.carton);
    }
  }

  #propose(proposal: Proposal): Promise<StepReport> {
    return this.#bridge.propose(proposal, this.#identity, { planner: 'environment' });
  }

  async #single(proposal: Proposal): Promise<Done> {
    const report = await this.#propose(proposal);
    return { message: told(report), carriedOut: report.effect?.status === 'completed', reports: [report] };
  }

  async #go(to: RouteRequest): Promise<Done> {
    const reports: StepReport[] = [];
    const end = (carriedOut: boolean, ...last: string[]): Done => ({
      message: [...reports.map(told), ...last].join('\n'),
      carriedOut,
      reports,
    });
    while (reports.length < MAX_MOVES) {
      const { action, arrives, next, reason } = await routeTo(situationOf(this.#bridge, this.#identity), to);
      if (!action) return end(false, `${reason}.`);
      const report = await this.#propose({ action, why: reason });
      reports.push(report);
      if (report.effect) this.#placing = undefined;
      if (report.outcome === 'verified' && arrives) {
        if (next?.type === 'place') this.#placing = next;
        if (to.carton === undefined) return end(true);
        // Only an inspection counts as a search, after which a carton that is not there is believed gone.
        const look = await this.#propose({ action: { type: 'inspect', target: to.carton }, why: 'see if it is there' });
        reports.push(look);
        return end(look.effect?.status === 'completed');
      }
      if (report.outcome !== 'verified' && report.effect?.endedBy !== 'monitor') return end(false);
    }
    return end(false, `It has not arrived after ${MAX_MOVES} moves.`);
  }

  async #place(bay: string): Promise<Done> {
    const done = await this.#single({ action: bay === this.bay ? this.#placing : { type: 'place', bay } });
    if (done.carriedOut) this.#placing = undefined;
    return done;
  }

  async #touch(kind: TouchKind, target: string): Promise<Done> {
    const [bridge, identity] = [this.#bridge, this.#identity];
    const { action, chance } = touchOf(bridge, identity, kind, beliefOn(bridge, identity, target));
    const done = await this.#single({
      action,
      ...(kind !== 'pick' && !isLikely(chance) && { forecast: { moved: 0 } }),
    });
    // What the picker made of the receipt: one that grounds nothing says nothing of the carton.
    const { record = -1, reading } = beliefOn(bridge, identity, target).evidence.at(-1) ?? {};
    const isFresh = done.reports.some(({ proposal }) => proposal < record);
    if (!isFresh || reading?.result === 'limp') return { ...done, carriedOut: false };
    return { ...done, carriedOut: true, touched: { name: target, moved: reading?.result === 'moved' } };
  }
}
