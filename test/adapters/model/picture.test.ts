import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { pictureOfFrame, pictureOfReadings } from '../../../adapters/model/picture.ts';

const decoded = ({ data }) => PNG.sync.read(Buffer.from(data, 'base64'));

test.each([
  ['rgb8', [1, 2, 3], [1, 2, 3]],
  ['bgr8', [1, 2, 3], [3, 2, 1]],
  ['bgra8', [1, 2, 3, 4], [3, 2, 1]],
  ['mono8', [7], [7, 7, 7]],
])('%s with padded rows becomes a PNG', (encoding, pixel, rgb) => {
  const data = Uint8Array.from([...pixel.map(() => 0), 99, ...pixel, 99]);
  const png = decoded(pictureOfFrame({ encoding, width: 1, height: 2, step: pixel.length + 1, data }));
  expect([...png.data]).toEqual([0, 0, 0, 255, ...rgb, 255]);
});

test('a large frame is thinned', () => {
  const frame = { encoding: 'mono8', width: 1280, height: 721, step: 1280, data: new Uint8Array(1280 * 721) };
  expect(decoded(pictureOfFrame(frame))).toMatchObject({ width: 320, height: 181 });
});

test('a compressed frame goes as it is, named by its content', () => {
  expect(pictureOfFrame({ format: 'png', data: Uint8Array.of(0xff, 0xd8) })).toEqual({
    mediaType: 'image/jpeg',
    data: '/9g=',
  });
});

test('there is no picture of depth, of a huge frame, or without a camera', () => {
  expect(pictureOfFrame({ encoding: '16UC1', width: 1, height: 1, step: 2, data: new Uint8Array(2) })).toBeUndefined();
  expect(pictureOfFrame({ format: 'jpeg', data: new Uint8Array(3_000_000) })).toBeUndefined();
  expect(pictureOfReadings({ now: 0 })).toBeUndefined();
});
