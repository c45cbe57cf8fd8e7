import { PNG } from 'pngjs';
import type { Readings } from '../../safety/schema/readings.ts';
import type { Picture } from '../ports/planner.ts';
import type { CameraImage } from '../ports/robot.ts';
import { renderCamera } from '../ros/sim/camera.ts';

type RawFrame = Omit<Extract<CameraImage, { encoding: string }>, 'at' | 'frame'>;

/** Encoding holds up the monitor's thread, so a raw frame is thinned to this many pixels a side. */
const MAX_SIDE = 320;
const MAX_COMPRESSED_BYTES = 2 * 1024 * 1024;
const RGB = 2;

/** Bytes to a pixel, then where red, green and blue lie in it. */
const LAYOUTS = new Map<string, readonly [number, number, number, number]>([
  ['rgb8', [3, 0, 1, 2]],
  ['bgr8', [3, 2, 1, 0]],
  ['rgba8', [4, 0, 1, 2]],
  ['bgra8', [4, 2, 1, 0]],
  ['mono8', [1, 0, 0, 0]],
]);

function encoded({ encoding, width, height, step, data }: RawFrame): Picture | undefined {
  const layout = LAYOUTS.get(encoding);
  if (!layout) return undefined;
  const [size, ...channels] = layout;
  const stride = Math.ceil(Math.max(width, height) / MAX_SIDE);
  const png = new PNG({ width: Math.ceil(width / stride), height: Math.ceil(height / stride) });
  let next = 0;
  for (let row = 0; row < height; row += stride) {
    for (let column = 0; column < width; column += stride) {
      for (const channel of channels) png.data[next++] = data[row * step + column * size + channel] ?? 0;
    }
  }
  const options = { colorType: RGB, inputColorType: RGB, inputHasAlpha: false, filterType: 1 } as const;
  return { mediaType: 'image/png', data: PNG.sync.write(png, options).toString('base64') };
}

/** A ROS robot's frame as PNG or JPEG. Nothing if its encoding is no plain colour or grey, or if it is over 2 MiB. */
export function pictureOfFrame(frame: CameraImage): Picture | undefined {
  if ('encoding' in frame) return encoded(frame);
  if (frame.data.length > MAX_COMPRESSED_BYTES) return undefined;
  return {
    mediaType: frame.data[0] === 0xff ? 'image/jpeg' : 'image/png',
    data: Buffer.from(frame.data).toString('base64'),
  };
}

/** The twin's camera view. It is drawn from these readings alone, so a carton left out of them is not drawn. */
export function pictureOfReadings(readings: Readings): Picture | undefined {
  return readings.camera && encoded(renderCamera(readings) as RawFrame);
}
