import type { Pose } from '../../../safety/schema/basics.ts';
import type { Quaternion, Vector } from './messages.ts';

/** A rigid motion: where one frame stands in another. */
export interface Transform {
  position: Vector;
  orientation: Quaternion;
}

export const IDENTITY: Transform = { position: { x: 0, y: 0, z: 0 }, orientation: { x: 0, y: 0, z: 0, w: 1 } };

function multiply(a: Quaternion, b: Quaternion): Quaternion {
  return {
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  };
}

const conjugate = ({ x, y, z, w }: Quaternion): Quaternion => ({ x: -x, y: -y, z: -z, w });

/** Divides by the norm, since a quaternion that was rounded on its way would otherwise stretch a long vector. */
export function rotate(by: Quaternion, vector: Vector): Vector {
  const { x, y, z } = multiply(multiply(by, { ...vector, w: 0 }), conjugate(by));
  const norm = by.x * by.x + by.y * by.y + by.z * by.z + by.w * by.w;
  return { x: x / norm, y: y / norm, z: z / norm };
}

export function place({ position, orientation }: Transform, point: Vector): Vector {
  const { x, y, z } = rotate(orientation, point);
  return { x: x + position.x, y: y + position.y, z: z + position.z };
}

export function compose(outer: Transform, inner: Transform): Transform {
  return { position: place(outer, inner.position), orientation: multiply(outer.orientation, inner.orientation) };
}

export function invert({ position, orientation }: Transform): Transform {
  const back = conjugate(orientation);
  return { position: rotate(back, { x: -position.x, y: -position.y, z: -position.z }), orientation: back };
}

export function toPose({ position, orientation }: Transform): Pose {
  const ahead = rotate(orientation, { x: 1, y: 0, z: 0 });
  return [position.x, position.y, Math.atan2(ahead.y, ahead.x)];
}

export function fromPose([x, y, yaw]: Pose, z = 0): Transform {
  return { position: { x, y, z }, orientation: { x: 0, y: 0, z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) } };
}
