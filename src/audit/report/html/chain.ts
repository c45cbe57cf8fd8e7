import type { Effect } from '../../../../adapters/ports/robot.ts';
import type { Stance } from '../../../log/records/grounding.ts';
import { callOf } from '../../../runtime/trial.ts';
import { clipped, describeAction, describeChoice, describeEffect, describeLimits } from '../../../state/describe.ts';
import { describeReading, percent } from '../../../state/grounding/diagnosis.ts';
import { type Content, type Markup, markup } from '../../drawing/markup.ts';
import { type Claim, LINKS, type Link, type Standing } from '../claims.ts';
import { describeGain, describeHypotheses, describeRevision } from '../learning.ts';
import type { Ending } from '../summary.ts';
import { badge } from './parts.ts';

/** One link of a chain. */
interface Told {
  text: string;
  details?: (string | false | undefined)[];
  /** The component that carried it. */
  by?: string;
  seq?: number;
}

export const STANDINGS: Record<Standing, [Ending, string]> = {
  grounded: ['verified', 'grounded'],
  broken: ['failed', 'broken'],
  unread: ['abstained', 'without a reading'],
  unused: ['abstained', 'without a decision'],
  unchecked: ['unknown', 'not checked'],
};

const TITLES: Record<Link, string> = {
  before: 'Belief before',
  probe: 'Probe',
  receipt: 'Receipt',
  after: 'Belief after',
  decision: 'Decision',
};

const ENDERS: Record<Effect['endedBy'], string> = {
  skill: 'the skill',
  monitor: 'the monitor',
  request: 'a request to stop',
  link: 'the link',
  permit: 'the permit',
};

const movable = (chance: number): string => `${percent(chance)} movable`;
const stanceOf = (stance: Stance): Told => ({
  text: movable(stance.movable),
  details: [describeHypotheses(stance.rivals)],
});

const TELLERS: Record<Link, (claim: Claim) => Told> = {
  before({ entry: { belief, choice } }) {
    const by = 'the world state';
    if (belief?.carton !== undefined) return { ...stanceOf(belief.before), by };
    if (belief) return { text: `${percent(belief.before.rivals.actuatorFailed)} that the arm has failed`, by };
    return choice?.movable === undefined ? { text: 'Not on record' } : { text: movable(choice.movable), by };
  },
  probe({ entry: { proposal, choice } }) {
    const made = describeAction(proposal.action);
    const chosen = choice && describeChoice(choice);
    const why = choice?.why ?? proposal.why;
    const details = [
      chosen !== undefined && chosen !== made && `Chosen instead: ${chosen}`,
      why && `Why: ${why}`,
      choice?.gain !== undefined && `Expected information: ${describeGain(choice.gain)}`,
    ];
    return {
      text: made,
      details,
      by: chosen === made ? `the planner ${proposal.planner}` : 'no planner',
      seq: proposal.seq,
    };
  },
  receipt({ entry: { effect, belief, outcome } }) {
    if (!effect) return { text: 'None', details: [outcome?.reason] };
    const text = belief?.reading ? describeReading(belief.reading) : 'No reading was taken from it';
    const by = `${ENDERS[effect.endedBy]}${effect.cause === undefined ? '' : ` (${effect.cause})`}`;
    return { text, details: [describeEffect(effect), describeLimits(effect)], by, seq: effect.seq };
  },
  after({ entry: { belief } }) {
    if (!belief) return { text: 'Not revised' };
    const told = belief.carton === undefined ? { text: describeRevision(belief) } : stanceOf(belief.after);
    return { ...told, by: `the belief rules, version ${belief.model}`, seq: belief.seq };
  },
  decision({ entry: { task }, decision }) {
    if (!decision) return { text: task ? 'None is on record' : 'None: the probe was no part of a task' };
    const call = task?.trial && callOf(task, decision);
    const details = [
      decision.why && `Why: ${decision.why}`,
      decision.movable !== undefined && `Its context said: ${movable(decision.movable)}`,
    ];
    const text = call ? `the call that it is ${call}` : describeChoice(decision);
    return { text, details, by: `the planner ${decision.planner}`, seq: decision.seq };
  },
};

function linkOf(claim: Claim, link: Link): Markup {
  const { text, details = [], by, seq } = TELLERS[link](claim);
  const findings = claim.breaks.filter((each) => each.link === link).map(({ finding }) => finding);
  return markup`<li${findings.length > 0 && markup` class="broken"`}><h4>${TITLES[link]}${seq !== undefined && markup` <span class="seq">#${seq}</span>`}</h4><p>${clipped(text)}</p>${details.map((detail) => detail && markup`<small>${clipped(detail)}</small>`)}${findings.map(({ code, message }) => markup`<p class="why-broken">✕ <code>${code}</code> ${message}</p>`)}${by && markup`<small class="by">By ${clipped(by)}</small>`}</li>`;
}

export function claimBlock(claim: Claim, standing: Standing, isOpen: boolean): Markup {
  const { seq, proposal, belief } = claim.entry;
  const [tone, word] = STANDINGS[standing];
  const stage = claim.breaks[0]?.finding.stage;
  const change: Content = belief?.carton && `${percent(belief.before.movable)} → ${movable(belief.after.movable)}`;
  return markup`<details class="action claim" id="c${seq}"${isOpen && ' open'}><summary><span class="seq">#${seq}</span> <span class="what">${clipped(describeAction(proposal.action))}</span> <span class="quiet">${change}</span> ${badge(tone, stage ? `${word} at the stage ${stage}` : word)}</summary><ol class="chain">${LINKS.map((link) => linkOf(claim, link))}</ol></details>\n`;
}
