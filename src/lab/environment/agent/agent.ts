import { InputError } from '../../../../adapters/input-error.ts';
import { didYouMean } from '../../../../adapters/text.ts';
import { tidy } from '../../../state/grounding/feedback.ts';
import { type Environment, isLikely, type Refereed, type StepResult, type Thing } from '../environment.ts';
import { type Act, actOf } from './actions.ts';
import { Attention, type Choice, type Focus } from './attention.ts';
import { type Belief, type Finding, Mind, type Prediction } from './mind.ts';
import { type AgentReport, type ScoredStep, Scorekeeper } from './scores.ts';

export interface AgentOptions {
  /** False makes it forget each thing as soon as that is out of sight. */
  memory?: boolean;
}

/** What was observed after a step. It holds no belief. */
export interface WorldObservation {
  step: number;
  source: 'observation';
  text: string;
  visible: Pick<Thing, 'name' | 'place'>[];
}

/** What the agent made of itself in a step. */
export interface SelfState {
  step: number;
  attention: Focus | undefined;
  action: string;
  /** Before it acted: that the step would go as predicted. */
  confidence: number;
  /** The mean accuracy of its predictions, if any was put to the test. */
  accuracy: number | undefined;
  surprises: Finding[];
  /** How many things it believes to be there though it cannot see them. */
  remembered: number;
}

export interface AgentStep extends StepResult {
  action: string;
  world: WorldObservation;
  self: SelfState;
}

/** Observes, thinks and acts in one episode of an environment, from the state in which it finds it. */
export class Agent {
  readonly worldLog: WorldObservation[] = [];
  readonly selfLog: SelfState[] = [];
  readonly #environment: Environment & Partial<Refereed>;
  readonly #mind: Mind;
  readonly #attention = new Attention();
  readonly #scores: Scorekeeper;
  #steps: number;

  constructor(environment: Environment & Partial<Refereed>, { memory = true }: AgentOptions = {}) {
    const summary = environment.stateSummary();
    this.#environment = environment;
    this.#steps = summary.steps;
    this.#mind = new Mind(summary, memory);
    this.#scores = new Scorekeeper(this.#standing());
  }

  beliefs(): Belief[] {
    return structuredClone(this.#beliefs);
  }

  /** Takes the action that its attention calls for or, if one is given, that one. */
  async step(given?: string): Promise<AgentStep> {
    const environment = this.#environment;
    const choice = this.#choose(given);
    const { action, focus } = choice;
    const act = actOf(
      action,
      this.#beliefs.filter(({ isInView }) => isInView).map(({ name }) => name),
    );
    const predictions = this.#mind.predict(act);
    const confidence = this.#confidence(act, predictions);

    const result = await environment.step(action);

    const { carriedOut } = result.info;
    const after = environment.stateSummary();
    this.#steps = after.steps;
    const findings = this.#mind.learn(act, carriedOut ? predictions : [], after);
    this.#attention.note({ focus, act, carriedOut, findings }, this.#beliefs);
    const surprises = findings.filter(({ surprise }) => surprise > 0);
    const isSurprised = surprises.length > 0;
    this.#scores.add({ ...this.#standing(), ...result, choice, act, predictions, confidence, isSurprised });

    const step = this.selfLog.length + 1;
    const visible = after.visible.map(({ name, place }) => ({ name, place }));
    const world: WorldObservation = { step, source: 'observation', text: environment.observe(), visible };
    const self: SelfState = {
      step,
      attention: focus && { ...focus, salience: tidy(focus.salience) },
      action,
      confidence,
      accuracy:
        findings.length === 0
          ? undefined
          : tidy(findings.reduce((sum, each) => sum + each.accuracy, 0) / findings.length),
      surprises,
      remembered: this.#beliefs.filter((belief) => !belief.isInView && isLikely(belief.confidence)).length,
    };
    this.worldLog.push(world);
    this.selfLog.push(self);
    return { ...result, action, world, self };
  }

  /** Takes `steps` steps, or fewer if the episode ends, and reports on all its steps so far. */
  async run(steps: number): Promise<AgentReport> {
    if (!Number.isSafeInteger(steps) || steps < 0) throw new InputError(`Give a whole number of steps, not ${steps}.`);
    for (let step = 0; step < steps && this.#environment.availableActions().length > 0; step += 1) await this.step();
    return this.report();
  }

  report(): AgentReport {
    return this.#scores.report();
  }

  get #beliefs(): Belief[] {
    return [...this.#mind.beliefs.values()];
  }

  #choose(given: string | undefined): Choice {
    if (this.#environment.stateSummary().steps !== this.#steps)
      throw new InputError('The environment was stepped or reset without the agent. Make a new agent for it.');
    const actions = this.#environment.availableActions();
    if (actions.length === 0) throw new InputError('The episode is over.');
    const choice = this.#attention.choose(this.#beliefs, actions);
    if (given === undefined || given === choice.action) return choice;
    if (!actions.includes(given))
      throw new InputError(`"${given}" is not an available action.${didYouMean(given, actions)}`);
    return { focus: choice.focus, action: given, isMatch: false };
  }

  /** No more than its record with this kind of action bears out, and no more than its least sure prediction. */
  #confidence(act: Act, predictions: readonly Prediction[]): number {
    const sureness = predictions.map(({ chance }) => Math.max(chance, 1 - chance));
    return tidy(Math.min(this.#attention.reliability(act.verb), ...sureness));
  }

  #standing(): Pick<ScoredStep, 'beliefs' | 'visible' | 'truth'> {
    const visible = this.#environment.stateSummary().visible.map(({ name }) => name);
    return { beliefs: this.#mind.beliefs, visible, truth: this.#environment.truth?.() };
  }
}
