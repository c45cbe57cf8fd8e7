import type { JSX } from 'preact';
import { clamp, wrapAngle } from '../../../safety/geometry/plane.ts';
import { STOWED } from '../../../safety/plan/body.ts';
import type { Forces } from '../../../safety/plan/terms.ts';
import type { Frame } from '../../server/contract.ts';
import { figure } from '../../state/describe.ts';
import { type ForceSample, PLOT_SECONDS } from '../model/forces.ts';
import { forceSamples, frame, isStale, partOfState } from '../store.ts';
import { Badge, plain } from './parts.tsx';

const FORCE_NAMES: [keyof Forces, string][] = [
  ['push', 'Push'],
  ['grip', 'Grip'],
  ['lift', 'Lift'],
];
/** The plots are drawn in a box of this side, and stretched. */
const SIDE = 1000;
const HEADROOM = 1.2;
const abilities = partOfState('abilities');

/** A reading that jitters about zero must not flicker between 0.0 and -0.0. */
const fixed = (value: number, decimals: number): string => (Number(value.toFixed(decimals)) || 0).toFixed(decimals);

function Plot({ force, name, now }: { force: keyof Forces; name: string; now: Frame }): JSX.Element {
  const samples = forceSamples.value;
  const [value, cap] = [now.forces?.[force], now.caps[force]];
  const peak = Math.max(0, ...samples.map(({ forces }) => forces?.[force] ?? 0));
  const top = HEADROOM * Math.max(1, peak, cap, ...samples.map(({ caps }) => caps[force]));
  const x = ({ at }: ForceSample): number => Math.round(SIDE * (1 - (now.now - at) / PLOT_SECONDS));
  const y = (newtons: number): number => Math.round(SIDE * (1 - clamp(newtons / top, 0, 1)));
  // A missing reading leaves a gap rather than a line at zero.
  const line = samples.map((sample, index) =>
    sample.forces ? `${samples[index - 1]?.forces ? 'L' : 'M'}${x(sample)} ${y(sample.forces[force])}` : '',
  );
  const steps = samples.filter(({ caps }, index) => caps[force] !== samples[index - 1]?.caps[force]);
  const capLine = `M0 ${y(samples[0]?.caps[force] ?? cap)}${steps.map((each) => `H${x(each)}V${y(each.caps[force])}`).join('')}H${SIDE}`;
  return (
    <figure class="plot" aria-label={`${name} force`} title={`The last ${PLOT_SECONDS} s`}>
      <figcaption>
        <span class="label">{name}</span>
        {value !== undefined && Math.round(value) > Math.ceil(cap) && <Badge tone="bad">over</Badge>}
        <strong>{value === undefined ? '–' : `${fixed(Math.max(0, value), 0)} N`}</strong>
      </figcaption>
      <svg class="drawing" viewBox={`0 0 ${SIDE} ${SIDE}`} preserveAspectRatio="none" aria-hidden="true">
        <path class="cap" d={capLine} />
        <path class="force" d={line.join('')} />
      </svg>
      <p>
        <span class="cap-key">cap now {figure(cap, 0)} N</span>
        <span>peak {fixed(peak, 0)} N</span>
      </p>
    </figure>
  );
}

function readingsOf({ pose, speed, arm, load }: Frame): [string, string | undefined][] {
  const degrees = pose && fixed((wrapAngle(pose[2]) * 180) / Math.PI, 0);
  return [
    ['Speed', speed === undefined ? undefined : `${fixed(speed, 2)} m/s`],
    ['Pose', pose && `${fixed(pose[0], 1)}, ${fixed(pose[1], 1)}, ${degrees}°`],
    ['Arm', arm && (arm.extension > STOWED ? `${fixed(arm.extension, 2)} m out` : 'stowed')],
    ['Load', load ? plain(load.id) : 'none'],
  ];
}

export function Instruments(): JSX.Element {
  const now = frame.value;
  const hasForce = abilities.value?.force;
  return (
    <section class={`instruments card ${isStale.value ? 'outdated' : ''}`} aria-label="Readings">
      <dl>
        {now &&
          readingsOf(now).map(([name, text]) => (
            <div key={name}>
              <dt class="label">{name}</dt>
              <dd data-reading={name}>{text ?? '–'}</dd>
            </div>
          ))}
      </dl>
      {now && hasForce && FORCE_NAMES.map(([force, name]) => <Plot key={force} force={force} name={name} now={now} />)}
      {!hasForce && <p class="hint">This robot reports no forces.</p>}
    </section>
  );
}
