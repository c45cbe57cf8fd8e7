import type { JSX } from 'preact';
import { type Motion, poseAlong } from '../../../safety/geometry/motion.ts';
import { rectangle } from '../../../safety/geometry/plane.ts';
import { isCorridor, lineOf } from '../../../safety/plan/corridor.ts';
import type { Leg } from '../../../safety/plan/terms.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { poseAt } from '../../audit/drawing/moving.ts';
import { placedAt, pointList } from '../../audit/drawing/shapes.ts';
import { breachOf, motionsOf, startOf, subjectsOf, traceOf } from '../model/paths.ts';
import { replayed, robot, shownStep, state } from '../store.ts';
import { People } from './people.tsx';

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

/** In seconds. People are logged twice a second. */
const SIGHTING = 0.5;

/** The robot and the people at a moment of an earlier step. */
function Replayed({ site, pixel }: { site: Site; pixel: number }): JSX.Element | null {
  const { step, seconds = 0 } = replayed.value ?? {};
  const now = (step?.effect?.startedAt ?? 0) + seconds;
  const pose = poseAt(step?.effect?.track ?? [], now);
  if (!pose) return null;
  const people = step?.effect?.people?.filter(([at]) => at <= now && now < at + SIGHTING) ?? [];
  return (
    <g class="replayed">
      <Ghost pose={pose} kind="then" />
      <People site={site} at={people.map(([, x, y]) => [x, y])} pixel={pixel} />
    </g>
  );
}

/** One step on the map: what was proposed, what was permitted or why not, and what was driven. */
export function StepMarks({ site, pixel }: { site: Site; pixel: number }): JSX.Element | null {
  const step = shownStep.value;
  const known = state.peek();
  if (!step?.decision || !known) return null;
  const { action, decision, permit, effect } = step;
  const start = startOf(step);
  const breach = decision.verdict === 'deny' ? breachOf(step) : undefined;
  const target = permit?.terms.stroke?.target;
  return (
    <g class={`marks ${decision.verdict}`}>
      {subjectsOf(decision.violations, site, known).map((outline, index) => (
        <polygon key={index} class="subject" points={pointList(outline)} />
      ))}
      {target && <polygon class="target" points={pointList(rectangle(target.pose, target.size))} />}
      <Corridor legs={permit?.terms.legs ?? []} />
      <Path kind="permitted" motions={permit?.terms.legs.map(({ motion }) => motion) ?? []} pixel={pixel} />
      <Path kind="suggested" motions={motionsOf(decision.suggestion, start)} pixel={pixel} />
      <Path kind="proposed" motions={motionsOf(action, start)} pixel={pixel} />
      {effect && <polyline class="driven" points={pointList(effect.track.map(([, x, y]) => [x, y]))} />}
      <Replayed site={site} pixel={pixel} />
      {breach && <Ghost pose={breach} kind="breach" />}
    </g>
  );
}
