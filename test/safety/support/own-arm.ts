import { corners } from './scene.ts';

/** Its area ends 1 m ahead of the base's middle, and 0.2 m to each side. */
export const ARM = {
  joints: {
    pan: { range: [-1, 1], stowed: [-0.1, 0.1] },
    elbow: { range: [0, 2], stowed: [0, 0.2], carrying: [0.5, 0.7] },
  },
  area: corners(0, -0.2, 1, 0.2),
  reach: { x: [0.6, 0.9], y: [-0.1, 0.1], z: [0, 0.5] },
  carry: [0.1, 0, 0.3],
  seconds: 20,
  stopsWithin: 0.5,
  canStow: true,
  evidence: { detections: true, barcode: false, load: true, weight: 5 },
};

/** A scene whose robot has that arm, with `arm` replacing its keys. */
export function withArm({ arm, state: { abilities, ...state } = {}, ...scene } = {}) {
  return { ...scene, state: { ...state, abilities: { arm: false, ownArm: { ...ARM, ...arm }, ...abilities } } };
}

export const CARRIED = { id: 'L', size: [0.4, 0.3], grasp: [-0.25, 0, 0] };
export const jointsAt = (pan, elbow = 0) => ({ ownArm: { joints: { pan, elbow } } });
