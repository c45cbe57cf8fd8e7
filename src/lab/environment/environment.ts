import type { Outcome } from '../../../adapters/ports/planner.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';

/** A name, such as "shelf", or a point in the map frame. */
export type Place = string | Point;

export const TOUCH_KINDS = ['tap', 'lift', 'pick'] as const;
export type TouchKind = (typeof TOUCH_KINDS)[number];

export interface Thing {
  name: string;
  place: Place;
  /** From the observer, in metres. */
  distance?: number;
  /** The picker's belief that it can be moved, from 0 to 1. */
  movable?: number;
  /** For a thing in reach, its belief that each kind of touch will move it. */
  movesAt?: Partial<Record<string, number>>;
}

export interface BelievedThing extends Thing {
  /** That it is still there. */
  confidence: number;
  /** Who last said where it is. */
  source: string;
}

/** The observation as data. Like the text, it holds nothing that the observer could not know. */
export interface StateSummary {
  /** Those taken since the last reset. */
  steps: number;
  visible: Thing[];
  /** How many things may be out of sight. */
  hidden: number;
  /** What is out of sight, where the observer has a body that keeps track of it. */
  believed?: BelievedThing[];
  /** What the last step felt, if it pushed or pulled at something. */
  touched?: { name: string; moved: boolean };
}

export interface StepInfo {
  message: string;
  /** Why the action was not understood. If this is set, nothing has changed. */
  error?: string;
  /** False too for an action that was refused or cut short. */
  carriedOut: boolean;
  /** The things that the action handled or brought into view. */
  reached: string[];
  predictionViolation: boolean;
  /** On the twin: how the last proposal ended, and the `seq` of each in the log. */
  outcome?: Outcome;
  proposals?: number[];
}

export interface StepResult {
  reward: number;
  done: boolean;
  info: StepInfo;
}

/** A world that is acted on in words. It is ready once made, and takes one step at a time. */
export interface Environment {
  /** Starts the same episode again, and gives its first observation. */
  reset(): string | Promise<string>;
  observe(): string;
  step(action: string): StepResult | Promise<StepResult>;
  /** Each is understood by `step`. There are none once the episode is done. */
  availableActions(): string[];
  stateSummary(): StateSummary;
}

export interface Truth {
  things: Pick<Thing, 'name' | 'place'>[];
  /** Whether the last step really went against what its taker had reason to expect. */
  wasViolation: boolean;
}

/** An environment that can say what really is so. That is for keeping score, never for acting. */
export interface Refereed {
  truth(): Truth;
}

/** In metres: beyond the camera's error at its full range. */
const SAME_PLACE = 0.1;

export function isSamePlace(a: Place, b: Place): boolean {
  return typeof a === 'string' || typeof b === 'string' ? a === b : distance(a, b) <= SAME_PLACE;
}

/** Whether a belief with this chance is held. */
export function isLikely(chance: number): boolean {
  return chance >= 0.5;
}
