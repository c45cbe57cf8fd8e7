import { describe, expect, it } from 'vitest';
import { examineRobot } from '../../../adapters/ros/doctor/doctor.ts';
import { profileSchema } from '../../../adapters/ros/profile.ts';
import { KINDS, startRobot } from './support/rig.ts';

const JOINTS = ['lift_joint', 'extension_joint'];

async function findings(options, { parameters, status } = {}) {
  const { address, clock, robot, proxy } = startRobot(options);
  const prefix = `/arm_controller${options.version === 1 ? '/' : ':'}`;
  if (parameters !== undefined) {
    const value = (name) => JSON.stringify(parameters[name.replace(prefix, '')] ?? null);
    robot.graph.services.set('/rosapi/get_param', ({ name }) => ({ value: value(name) }));
  }
  proxy.rewrite.down = ({ topic, msg }) => {
    if (topic === '/pickbridge/status') msg.data = JSON.stringify({ ...JSON.parse(msg.data), ...status });
  };
  const { checks } = await clock.run(examineRobot(address));
  return checks.filter(({ code }) => /^controller|^guard\.(halt|outdated)/.test(code));
}

describe.each(KINDS)("doctor and the arm's controller on ROS $version, guard $guard", (kind) => {
  it('is content with one that has just our joints, or takes partial goals', async () => {
    const parameters = { joints: [...JOINTS, 'wrist'], allow_partial_joints_goal: true };
    expect(await findings(kind)).toMatchObject([{ code: 'controller', status: 'ok' }]);
    expect(await findings(kind, { parameters })).toMatchObject([{ code: 'controller', status: 'ok' }]);
  });

  it('says how to name the joints that it lacks, and is content once they are named', async () => {
    const parameters = { joints: [...JOINTS, 'wrist', 'tilt'] };
    const remedy = kind.guard ? '--other-joints wrist,tilt' : 'arm.otherJoints to [wrist, tilt]';
    expect(await findings(kind, { parameters })).toMatchObject([
      { code: 'controller.joints', status: 'fault', remedy: expect.stringContaining(remedy) },
    ]);
    const profile = kind.guard ? undefined : { arm: { otherJoints: ['wrist', 'tilt'] } };
    const status = { controller: { action: '/arm_controller/follow_joint_trajectory', joints: parameters.joints } };
    expect(await findings({ ...kind, profile }, { parameters, status })).toMatchObject([{ status: 'ok' }]);
  });

  it.each([
    ['controller.joints', 'fault', { joints: ['extension_joint'], allow_partial_joints_goal: true }],
    ['controller.interpolation', 'warning', { joints: JOINTS, interpolation_method: 'none' }],
    ['controller.unknown', 'warning', {}],
  ])('finds %s', async (code, status, parameters) => {
    expect((await findings(kind, { parameters })).at(-1)).toMatchObject({ code, status });
  });
});

describe("doctor and the guard's halts", () => {
  it('tells how to upgrade a guard that only cancels', async () => {
    const [found] = await findings({}, { status: { arm: undefined, controller: undefined } });
    expect(found).toMatchObject({ code: 'guard.outdated', status: 'warning', remedy: expect.stringMatching(/Copy/) });
  });

  it('finds a halt that is not confirmed', async () => {
    const [found] = await findings({}, { status: { arm: 'unconfirmed' } });
    expect(found).toMatchObject({ code: 'guard.halt', status: 'fault' });
  });
});

describe('arm.otherJoints', () => {
  it.each([[['wrist', 'wrist']], [['lift_joint']]])('cannot be %j', (otherJoints) => {
    const { error } = profileSchema.safeParse({ version: 1, name: 'a', guard: false, arm: { otherJoints } });
    expect(error.issues).toMatchObject([{ path: ['arm', 'otherJoints'] }]);
  });
});
