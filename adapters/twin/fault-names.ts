export const TWIN_FAULTS = ['dead-actuator', 'echo-state'] as const;

export type TwinFault = (typeof TWIN_FAULTS)[number];
