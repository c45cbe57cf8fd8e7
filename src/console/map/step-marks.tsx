import type { JSX } from 'preact';
import { type Motion, poseAlong } from '../../../safety/geometry/motion.ts';
import { rectangle } from '../../../safety/geometry/plane.ts';
import { isCorridor, lineOf } from '../../../safety/plan/corridor.ts';
import type { Leg } from '../../../safety/plan/terms.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { placedAt, pointList } from '../../audit/drawing/shapes.ts';
import type { StateView } from '../../server/contract.ts';
import { breachOf, motionsOf, startOf, subjectsOf, traceOf } from '../model/paths.ts';
import { robot, shownStep } from '../store.ts';

/** In pixels, pointing along x. */
export const ARROWHEAD = 'M9 0L-6 7L-3 0L-6-7z';

function Ghost({ pose, kind }: { pose: Pose; kind: string }): JSX.Element {
  return (
    <polygon class={`ghost ${kind}`} transform={placedAt(pose)} points={pointList(robot.value?.footprint ?? [])} />
  );
}

function Path({ motions, kind, pixel }: { motions: Motion[]; kind: string; pixel: number }): JSX.Element | null {
  const last = motions.at(-1);
  if (!last) return null;
  return (
    <g class={`path ${kind}`}>
      <polyline points={pointList(traceOf(motions))} />
      <path d={ARROWHEAD} transform={`${placedAt(poseAlong(last, 1))} scale(${pixel})`} />
    </g>
  );
}

function Corridor({ legs }: { legs: Leg[] }): JSX.Element {
  const lines = legs.filter(isCorridor).map((leg, index) => {
    const [[x1, y1], [x2, y2]] = lineOf(leg);
    return <line key={index} x1={x1} y1={y1} x2={x2} y2={y2} stroke-width={2 * leg.corridor} />;
  });
  return <g class="corridor">{lines}</g>;
}

/** One step on the map: what was proposed, what was permitted or why not, and what was driven. */
export function StepMarks({ site, state, pixel }: { site: Site; state: StateView; pixel: number }): JSX.Element | null {
  const step = shownStep.value;
  if (!step?.decision) return null;
  const { action, decision, permit, effect } = step;
  const start = startOf(step);
  const breach = decision.verdict === 'deny' ? breachOf(step) : undefined;
  const target = permit?.terms.stroke?.target;
  return (
    <g class={`marks ${decision.verdict}`}>
      {subjectsOf(decision.violations, site, state).map((outline, index) => (
        <polygon key={index} class="subject" points={pointList(outline)} />
      ))}
      {target && <polygon class="target" points={pointList(rectangle(target.pose, target.size))} />}
      <Corridor legs={permit?.terms.legs ?? []} />
      <Path kind="permitted" motions={permit?.terms.legs.map(({ motion }) => motion) ?? []} pixel={pixel} />
      <Path kind="suggested" motions={motionsOf(decision.suggestion, start)} pixel={pixel} />
      <Path kind="proposed" motions={motionsOf(action, start)} pixel={pixel} />
      {effect && <polyline class="driven" points={pointList(effect.track.map(([, x, y]) => [x, y]))} />}
      {breach && <Ghost pose={breach} kind="breach" />}
    </g>
  );
}
