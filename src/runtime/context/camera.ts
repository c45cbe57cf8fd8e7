import type { RobotLink } from '../../../adapters/ports/link.ts';
import type { Picture } from '../../../adapters/ports/planner.ts';
import type { CameraImage } from '../../../adapters/ros/sense/sensors.ts';
import { CARTON_FIELDS } from '../../../safety/schema/policy.ts';
import type { PermittedView } from './view.ts';

/** The camera's image as far as a view permits it. */
export async function permittedImage(
  link: RobotLink & { image?(): CameraImage | undefined },
  view: PermittedView,
): Promise<Picture | undefined> {
  const { cameras, fields, shows } = view.grant;
  if (!cameras.includes('image') || !link.abilities.camera) return undefined;
  const { pictureOfFrame, pictureOfReadings } = await import('../../../adapters/model/picture.ts');
  if (link.image) {
    // Nothing can be taken out of a real frame, in which any carton or label may be seen.
    const frame = shows || fields.length < CARTON_FIELDS.length ? undefined : link.image();
    return frame && pictureOfFrame(frame);
  }
  const readings = link.read();
  const { camera } = readings;
  return pictureOfReadings({ ...readings, camera: camera && { ...camera, cartons: view.cartons(camera.cartons) } });
}
