import type { z } from 'zod';
import { distance, wrapAngle } from '../../../safety/geometry/plane.ts';
import { isSameTopic, type Nav2Params } from '../../files/nav2-params.ts';
import { InputError } from '../../input-error.ts';
import { printable } from '../../text.ts';
import type { GuardStatus } from '../command/guard-status.ts';
import type { profileSchema } from '../profile.ts';
import { FrameTree } from '../sense/frames.ts';
import type { Scan } from '../sense/messages.ts';
import { compose, invert, type Transform, toPose } from '../sense/transform.ts';
import { TYPES } from '../wire/dialect.ts';
import type { BaseLimits } from './base-limits.ts';
import type { Interview } from './interview.ts';
import { type Survey, topicsOf } from './survey.ts';

/** In metres and radians. Samples of different moments are put together, so the robot must stand. */
const STILL_WITHIN = 0.02;

export type ProfileDraft = z.input<typeof profileSchema>;

/** The topics and frames of the base, and what came over them. */
export interface Wiring {
  profile: Pick<ProfileDraft, 'guard' | 'guardTopics' | 'tf' | 'base' | 'scan'> & {
    frames: { map: string; base: string };
  };
  guard?: GuardStatus;
  limits: BaseLimits;
  baseInMap: Transform;
  /** Three standard deviations of the position, if the odometry is given in the map and says them. */
  poseError?: number;
  scans: Scan[];
  scanner: Transform;
  /** Where a frame stands in the base frame. */
  locate(frame: string): Transform | undefined;
}

export async function findWiring(survey: Survey, interview: Interview, nav2?: Nav2Params): Promise<Wiring> {
  const topics = await chooseTopics(survey, interview, nav2);
  const tree = survey.trees.get(topics.tf) ?? new FrameTree();
  const [odometry = [], scans = []] = [survey.odometry.get(topics.odometry), survey.scans.get(topics.scan)];
  const [first, last] = [odometry[0], odometry.at(-1)];
  if (first === undefined || last === undefined) throw new Error('a topic without samples was chosen');
  const [from, to] = [toPose(first.pose.pose), toPose(last.pose.pose)];
  if (Math.max(distance(from, to), Math.abs(wrapAngle(to[2] - from[2]))) > STILL_WITHIN) {
    throw new InputError(`${topics.odometry}: the robot moves. Let it stand, and run init again.`);
  }

  const [odom, child] = [last.header.frame_id, last.child_frame_id];
  const map = await mapFrame(survey, interview, tree, odom);
  const named = [nav2?.baseFrame ?? '', child].find((frame) => frame !== '' && tree.lookup(child, frame, 0));
  const base = await interview.settle(
    { flag: 'base-frame', text: `${topics.odometry} names no child frame. Give the frame of the base.`, parse: String },
    named,
  );
  const frames = interview.finish({ map, base });
  const joined = (reference: string, frame: string, remedy: string): Transform => {
    const found = tree.lookup(reference, frame, 0);
    if (found) return found;
    throw new InputError(printable(`no transform on ${topics.tf} joins "${frame}" to "${reference}". ${remedy}.`));
  };
  const odomInMap = joined(frames.map, odom, 'Start localization, and give it the pose of the robot');
  const baseInChild = joined(child || frames.base, frames.base, 'Start robot_state_publisher');
  const baseInMap = compose(compose(odomInMap, last.pose.pose), baseInChild);
  const locate = (frame: string): Transform | undefined => {
    const inMap = tree.lookup(frames.map, frame, 0);
    return tree.lookup(frames.base, frame, 0) ?? (inMap && compose(invert(baseInMap), inMap));
  };
  const scanFrame = scans.at(-1)?.header.frame_id ?? '';

  const guard = survey.guards.get(topics.guard);
  const input = survey.inputs.get(topics.command);
  const { covariance: [xx = 0, , , , , , , yy = 0] = [] } = last.pose;
  return {
    profile: {
      guard: guard !== undefined,
      ...(guard && { guardTopics: { command: topics.guard.replace(/status$/, 'command'), status: topics.guard } }),
      frames,
      tf: { topic: topics.tf, staticTopic: `${topics.tf}_static` },
      base: { odometry: topics.odometry, command: topics.command, stamped: guard?.base?.stamped ?? input?.stamped },
      scan: { topic: topics.scan },
    },
    guard,
    limits: input?.limits ?? {},
    baseInMap,
    poseError: odom === frames.map && Math.min(xx, yy) > 0 ? 3 * Math.sqrt(Math.max(xx, yy)) : undefined,
    scans,
    scanner: locate(scanFrame) ?? joined(frames.base, scanFrame, 'Start robot_state_publisher'),
    locate,
  };
}

async function chooseTopics(
  survey: Survey,
  interview: Interview,
  nav2?: Nav2Params,
): Promise<Record<'tf' | 'odometry' | 'scan' | 'guard' | 'command', string>> {
  const live = (
    flag: string,
    type: string,
    samples: Map<string, unknown>,
    hint?: string,
  ): Promise<string | undefined> => {
    const choices = [...samples.keys()].sort();
    if (choices.length === 0) {
      const flaws = topicsOf(survey, type).map((topic) => `\n  ${printable(`${topic}: ${survey.flaws.get(topic)}`)}`);
      throw new InputError(`the robot publishes no usable ${type}. Start its driver.${flaws.join('')}`);
    }
    const hinted = choices.filter((topic) => hint !== undefined && isSameTopic(topic, hint));
    return interview.choose(flag, `the robot's ${flag} topic`, choices, hinted.length > 0 ? hinted : choices);
  };
  const odometry = await live('odometry', TYPES.odometry, survey.odometry, nav2?.odometryTopic);
  const scan = await live('scan', TYPES.scan, survey.scans, nav2?.scanTopic);
  const trees = [...survey.trees].filter(([, tree]) => !tree.isEmpty()).map(([topic]) => topic);
  const tf = trees.length > 0 ? await interview.choose('tf', "the robot's TF topic", trees) : '/tf';
  const guards = [...survey.guards.keys()];
  const guard =
    guards.length > 0 ? await interview.choose('guard-status', "the status of the robot's guard", guards) : '';
  const output = survey.guards.get(guard ?? '')?.output;
  const inputs = [...survey.inputs.keys()];
  if (guards.length === 0 && inputs.length === 0) {
    throw new InputError(`no node of the robot listens for ${TYPES.twist} or ${TYPES.twistStamped}. Start its base.`);
  }
  const command = guard === '' ? await interview.choose('command', 'the topic that drives the base', inputs) : output;
  return interview.finish({ tf, odometry, scan, guard, command });
}

/** The frame of the robot's map. A robot that publishes none has its localizer's frame at the top of TF. */
function mapFrame(survey: Survey, interview: Interview, tree: FrameTree, odom: string): Promise<string | undefined> {
  const frames = new Set([...survey.grids.values()].flatMap((grids) => grids[0]?.frame || []));
  if (frames.size > 1) frames.delete(odom);
  const root = tree.rootOf(odom, 0);
  if (frames.size === 0 && /(^|\/)map$/.test(root)) frames.add(root);
  const text = printable(
    `The top of TF is "${root}". Start localization if it does not run, or give the frame of the map.`,
  );
  return interview.settle({ flag: 'map-frame', text, parse: String }, frames.size === 1 ? [...frames][0] : undefined);
}
