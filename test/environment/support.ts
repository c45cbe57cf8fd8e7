import { onTestFinished } from 'vitest';
import { TwinEnvironment } from '../../src/lab/environment/twin/twin-environment.ts';
import { hall } from '../support/bridge.ts';

/** The hall, with the robot before C-1. It is closed when the test ends. */
export async function twinOn(changes = {}, options = {}) {
  const records = [];
  const twin = await TwinEnvironment.open({ site: hall(changes), onRecord: (each) => records.push(each), ...options });
  onTestFinished(() => twin.close());
  return { twin, records };
}

export async function played(environment, actions) {
  const steps = [];
  for (const action of actions) {
    const result = await environment.step(action);
    steps.push({ ...result, observation: environment.observe(), summary: environment.stateSummary() });
  }
  return steps;
}
