import { readBack } from '../evidence/readback.ts';
import type { RecordOf } from '../log/records/record.ts';
import type { Prediction } from '../log/records/step.ts';
import { observationOf } from '../state/observe.ts';
import type { Loop } from './loop.ts';

/** Seconds of looking: enough frames to average the camera's noise away where a carton is about to be touched. */
const LOOK = { brief: 0.24, close: 0.64, patience: 3 } as const;

export async function observe(loop: Loop, seconds: number = LOOK.brief): Promise<RecordOf<'observation'>> {
  const from = loop.robot.snapshot().now;
  const sighting = await loop.robot.observe(seconds);
  // The twin saves itself first, so that a crash in between never leaves it behind what is believed.
  loop.onRest();
  return loop.journal.record(observationOf(loop.journal.world, sighting, { from, seconds }));
}

/** Looks again while a sensor is quiet, since a readback without it could only say `unknown`. */
async function observeWithAllSensors(loop: Loop, seconds: number): Promise<RecordOf<'observation'>> {
  const { world } = loop.journal;
  const sensors = (['base', 'scan', 'arm', 'ownArm', 'camera'] as const).filter(
    (each) => each === 'base' || each === 'scan' || loop.robot.abilities[each],
  );
  for (let looks = 1; ; looks += 1) {
    const seen = await observe(loop, seconds);
    const isWhole = sensors.every((sensor) => (seen.readings[sensor]?.at ?? -Infinity) > seen.at - seconds);
    if (
      isWhole ||
      world.latches.length > 0 ||
      seen.at - seen.look.from > LOOK.patience ||
      looks * seconds > LOOK.patience
    )
      return seen;
  }
}

/** Looks at what came of a permit, and records how that compares with the prediction. */
export async function readBackPermit(
  loop: Loop,
  permit: RecordOf<'permit'>,
  prediction: Prediction,
  effect?: RecordOf<'effect'>,
): Promise<RecordOf<'readback'>> {
  const { terms } = permit;
  const after = await observeWithAllSensors(
    loop,
    terms.action.type === 'inspect' || terms.stroke || terms.sweep ? LOOK.close : LOOK.brief,
  );
  const { site, robot } = loop.journal.world;
  const checks = readBack({ site, robot, hasCamera: loop.robot.abilities.camera, terms, prediction, effect, after });
  return loop.journal.record({
    type: 'readback',
    permit: permit.seq,
    ...(effect && { effect: effect.seq }),
    observation: after.seq,
    checks,
  });
}
