import { expect, test } from 'vitest';
import { PICK, startPicker } from '../adapters/ros/support/own-arm.ts';
import { after, audit, codesOf, forge, session, set } from './support.ts';

async function logOfPick(fault) {
  const rig = startPicker({ fault });
  return session((_, propose) => propose(PICK), { site: rig.loaded, link: await rig.connect() });
}

async function expectFound(log, lies) {
  expect(codesOf(await audit(forge(log, () => {}).dir))).toEqual([]);
  for (const [code, edit] of lies) {
    const { dir, seq } = forge(log, edit);
    expect((await audit(dir)).findings, String(edit)).toContainEqual(expect.objectContaining({ code, seq }));
  }
}

const afterEffect = ({ records, nth }) => after(records, nth('effect'), 'observation');

test("the audit judges a permit of the robot's own arm again, and holds the receipt to it", async () => {
  await expectFound(await logOfPick(), [
    [
      'authority.verdict',
      ({ nth }) => set(nth('decision').readings.people, { positions: [[1, 1]] }) && nth('decision'),
    ],
    [
      'authority.verdict',
      ({ nth }) => set(nth('decision').readings.ownArm.joints, { extension_joint: 0.2 }) && nth('decision'),
    ],
    ['authority.terms', ({ nth }) => set(nth('permit').terms.sweep.arm.area[1], { 0: 2 }) && nth('permit')],
    ['authority.corridor', ({ nth }) => set(nth('effect').joints, { lift_joint: [0, 1.6] }) && nth('effect')],
    ['authority.force', ({ nth }) => set(nth('effect').peak, { lift: 130 }) && nth('effect')],
    ['custody.lost', (tools) => set(afterEffect(tools).readings.ownArm, { isLoaded: false }) && afterEffect(tools)],
  ]);
});

test("the audit takes a server's success for neither an outcome nor custody", async () => {
  const load = { id: 'C-104', size: [0.4, 0.3], grasp: [-0.25, 0, 0] };
  await expectFound(await logOfPick('false-success'), [
    ['authority.unsupported', ({ nth }) => set(nth('outcome'), { outcome: 'verified' })],
    ['custody.appeared', (tools) => set(afterEffect(tools), { load })],
  ]);
});
