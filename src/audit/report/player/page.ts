import type { Step } from '../html/steps.ts';

export const byId = <E extends Element = HTMLElement>(id: string): E => document.querySelector(`#${id}`) as E;

export const steps: Step[] = JSON.parse(document.querySelector('#steps')?.textContent ?? '[]');

export const isTrouble = (step: Step): boolean => step.hasFinding || step.ending !== 'verified';
export const blockOf = ({ seq }: Step): HTMLElement => byId(`a${seq}`);
