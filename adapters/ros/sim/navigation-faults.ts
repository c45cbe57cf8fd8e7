/** `sideways` is no fault of a stack: it steers as for an omnidirectional base, and never turns. */
export const NAVIGATION_FAULTS = [
  'no-answer',
  'late-cancel',
  'wander',
  'recovery-spin',
  'back-up',
  'false-success',
  'sideways',
] as const;

export type NavigationFault = (typeof NAVIGATION_FAULTS)[number];
