import { poseFromFrame } from '../../../safety/geometry/plane.ts';
import type { Carton, RobotSpec } from '../../../safety/schema/site.ts';
import { InputError } from '../../input-error.ts';
import type { GuardStatus } from '../command/guard-status.ts';
import { profileSchema } from '../profile.ts';
import { toCamera } from '../sense/convert.ts';
import { toPose } from '../sense/transform.ts';
import { TYPES } from '../wire/dialect.ts';
import type { Interview } from './interview.ts';
import { type Survey, topicsOf } from './survey.ts';
import type { ProfileDraft, Wiring } from './wiring.ts';

const NONE = 'none';
const DETECTORS = {
  people: { what: 'the detector of people', name: /people|person|human/i },
  cartons: { what: 'the detector of cartons', name: /carton|parcel|tote/i },
};

/** What a robot has besides its base and its scanner. */
export interface Equipment {
  profile: Pick<ProfileDraft, 'arm' | 'armNote' | 'force' | 'cartons' | 'people' | 'image'>;
  arm?: Partial<RobotSpec['arm']>;
  /** Those in view. */
  cartons: Carton[];
}

export async function findEquipment(survey: Survey, wiring: Wiring, interview: Interview): Promise<Equipment> {
  const { arm, profile } = await findArm(survey, wiring.guard, interview);
  const detectors = [...survey.detections.keys()].sort();
  const isUnnamed = (topic: string): boolean => !Object.values(DETECTORS).some(({ name }) => name.test(topic));
  const detector = async (flag: keyof typeof DETECTORS): Promise<string | undefined> => {
    const { what, name } = DETECTORS[flag];
    const named = detectors.filter((topic) => name.test(topic));
    const likely = named.length > 0 ? named : [...detectors.filter(isUnnamed), NONE];
    const topic = await interview.choose(flag, what, [...detectors, NONE], likely);
    return topic === NONE ? undefined : topic;
  };
  const [people, camera] = [await detector('people'), await detector('cartons')];
  const floor = wiring.locate('base_footprint')?.position.z ?? -wiring.baseInMap.position.z;
  const cartons = camera === undefined ? undefined : { topic: camera, floor: Math.round(1000 * floor) / 1000 + 0 };
  const [image, second] = topicsOf(survey, TYPES.image);
  return {
    profile: {
      ...profile,
      cartons,
      people: people === undefined ? undefined : { topic: people },
      image: image === undefined || second !== undefined ? undefined : { topic: image },
    },
    arm,
    cartons: cartons ? cartonsInView(survey, wiring, cartons) : [],
  };
}

/** No message says which joint extends or lifts. The guard has been told, and the profile must agree with it. */
async function findArm(
  survey: Survey,
  guard: GuardStatus | undefined,
  interview: Interview,
): Promise<Omit<Equipment, 'cartons'>> {
  if (!guard?.controller || !guard.setup) {
    return { profile: { armNote: 'init found no guard that drives an arm' } };
  }
  const { setup, controller } = guard;
  const published = new Set(survey.joints.get(setup.jointStates)?.flatMap(({ name }) => name));
  const others = [...published].filter((joint) => !controller.joints.includes(joint)).sort();
  if (others.length === 0) {
    throw new InputError(`${setup.jointStates} has no joint that could be the gripper's. Start its driver.`);
  }
  const likely = others.filter((joint) => others.length === 1 || /grip|finger/i.test(joint));
  const gripper = await interview.choose('gripper-joint', "the joint of the gripper's opening", others, likely);
  const along = (axis: typeof setup.pushAxis): { axis: 'x' | 'y' | 'z'; sign: 1 | -1 } => ({
    axis: axis.endsWith('x') ? 'x' : axis.endsWith('y') ? 'y' : 'z',
    sign: axis.startsWith('-') ? -1 : 1,
  });
  const { extension: [back = 0, reach = 0] = [], lift: [, maxLift = 0] = [] } = guard.limits;
  return {
    profile: {
      arm: {
        jointStates: setup.jointStates,
        extension: { joints: setup.extension },
        lift: { joints: setup.lift },
        gripper: { joints: gripper === undefined ? [] : [gripper] },
        trajectoryAction: controller.action,
        gripperAction: setup.gripperAction,
      },
      force: { topic: setup.force, push: along(setup.pushAxis), lift: along(setup.liftAxis) },
    },
    arm: Object.fromEntries(Object.entries({ reach, deck: -back, maxLift }).filter(([, size]) => size > 0)),
  };
}

function cartonsInView(survey: Survey, wiring: Wiring, draft: { topic: string; floor: number }): Carton[] {
  const message = survey.detections.get(draft.topic)?.at(-1);
  const camera = message && wiring.locate(message.header.frame_id);
  if (!message || !camera) return [];
  const { cartons } = toCamera(message, camera, profileSchema.shape.cartons.unwrap().parse(draft));
  const isAlone = (id: string): boolean =>
    cartons.filter((each) => each.id.toLowerCase() === id.toLowerCase()).length === 1;
  return cartons
    .filter(({ id }) => isAlone(id))
    .map(({ pose, elevation, ...carton }) => ({
      ...carton,
      pose: poseFromFrame(toPose(wiring.baseInMap), pose),
      // A sighting's noise must not lift a carton off the floor.
      elevation: elevation < 0.03 ? 0 : elevation,
    }));
}
