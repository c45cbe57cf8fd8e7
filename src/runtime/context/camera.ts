import type { RobotStatus } from '../../../adapters/ports/executor.ts';
import type { Picture } from '../../../adapters/ports/planner.ts';
import { CARTON_FIELDS } from '../../../safety/schema/policy.ts';
import type { PermittedView } from './view.ts';

/** The camera's image as far as a view permits it. */
export async function permittedImage(robot: RobotStatus, view: PermittedView): Promise<Picture | undefined> {
  const { cameras, fields, shows } = view.grant;
  if (!cameras.includes('image') || !robot.abilities.camera) return undefined;
  const { pictureOfFrame, pictureOfReadings } = await import('../../../adapters/model/picture.ts');
  const seen = await robot.camera();
  if ('image' in seen) {
    // Nothing can be taken out of a real frame, in which any carton or label may be seen.
    const frame = shows || fields.length < CARTON_FIELDS.length ? undefined : seen.image;
    return frame && pictureOfFrame(frame);
  }
  const { readings } = seen;
  const { camera } = readings;
  return pictureOfReadings({ ...readings, camera: camera && { ...camera, cartons: view.cartons(camera.cartons) } });
}
