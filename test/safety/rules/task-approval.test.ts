import { expect, it } from 'vitest';
import { coversStep, TASK_APPROVAL_LASTS } from '../../../safety/rules/task-approval.ts';

const GIVEN = { task: { carton: 'C-1', bay: 'bay-1' }, zones: ['store'], at: 10 };
const IN_STORE = { rule: 'zone.approval', subject: 'store' };
const DRIVE = { type: 'navigate' };

it.each([
  DRIVE,
  { type: 'retract' },
  { type: 'pick', target: 'C-1' },
  { type: 'probe', target: 'C-1' },
  { type: 'place', bay: 'bay-1' },
])("covers the task's own %j in its zone, until it lapses", (action) => {
  const times = [0, 10, 10 + TASK_APPROVAL_LASTS, 10.1 + TASK_APPROVAL_LASTS];
  expect(times.map((now) => coversStep(GIVEN, action, [IN_STORE], now))).toEqual([false, true, true, false]);
});

it.each([
  ['another carton', { type: 'pick', target: 'C-2' }, [IN_STORE]],
  ['another bay', { type: 'place', bay: 'bay-2' }, [IN_STORE]],
  ['a jog', { type: 'jog' }, [IN_STORE]],
  ['a second zone', DRIVE, [IN_STORE, { ...IN_STORE, subject: 'vault' }]],
  ['a second reason', DRIVE, [IN_STORE, { rule: 'speed.approval', subject: 'approval.speedAbove' }]],
  ['a reason that is only named like the zone', DRIVE, [{ rule: 'identity.approval', subject: 'store' }]],
  ['no reason', DRIVE, []],
])('does not cover %s', (_, action, reasons) => {
  expect(coversStep(GIVEN, action, reasons, 11)).toBe(false);
});
