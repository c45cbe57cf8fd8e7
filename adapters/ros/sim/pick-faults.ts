/** What the simulated robot's own pick server can be made to do wrong. */
export const PICK_FAULTS = ['no-answer', 'late-cancel', 'false-success', 'drop'] as const;

export type PickFault = (typeof PICK_FAULTS)[number];
