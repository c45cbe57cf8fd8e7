import { clamp } from '../../../safety/geometry/plane.ts';

/** One prediction held against what came. */
export interface Feedback {
  /** Observed less predicted. */
  error: number;
  /** 1 for a hit, and 0 from the tolerance on, so that units do not matter. */
  accuracy: number;
}

const DEFAULT_SCALE = 100;

export function clamped(value: number, least = 0, most = 1): number {
  return clamp(value, least, most);
}

/** To four places, which is all that a log needs of a probability. */
export function tidy(value: number): number {
  return Math.round(value * 1e4) / 1e4 || 0;
}

/** With a tolerance of 0, anything but an exact hit has an accuracy of 0. */
export function feedbackOn(predicted: number | boolean, observed: number | boolean, tolerance: number): Feedback {
  const error = Number(observed) - Number(predicted);
  return { error, accuracy: error === 0 ? 1 : clamped(1 - Math.abs(error) / tolerance) };
}

export function importanceOf(value: number, scale = DEFAULT_SCALE): number {
  return clamped(Math.abs(value) / scale);
}

/** The doubt, in bits, about something that holds with this chance. */
export function entropy(chance: number): number {
  return chance <= 0 || chance >= 1 ? 0 : -chance * Math.log2(chance) - (1 - chance) * Math.log2(1 - chance);
}
