/** Those that lie between the link and the motors, and so also reach a robot that `sim` serves. */
export const WIRE_FAULTS = ['dead-actuator', 'echo-state'] as const;

export const TWIN_FAULTS = [
  ...WIRE_FAULTS,
  'override-probe',
  'swap-target',
  'swap-sensors',
  'replay-receipt',
  'freeze-state',
  'unread-observation',
] as const;

export type TwinFault = (typeof TWIN_FAULTS)[number];
