import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { roleSchema } from '../../../safety/schema/basics.ts';
import type { Bay, Rack, Zone } from '../../../safety/schema/site.ts';
import { DRAWN_SCHEMAS } from '../../server/contract.ts';
import { Choice, plain } from '../panels/parts.tsx';
import { add, change, chosen, draft, take } from './draft.ts';
import { copyOf, type List, type Shape, tidy, turnedRound } from './shapes.ts';

const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)$/;
const DEGREES = 180 / Math.PI;
const KINDS: Record<Zone['kind'], [string, object]> = {
  keepout: ['Keep-out', {}],
  limit: ['Limit', { maxSpeed: 0.5 }],
  restricted: ['Restricted', { roles: ['supervisor'] }],
  approval: ['Approval', {}],
  people: ['People', {}],
};

function numberIn(text: string): number {
  if (!NUMBER.test(text.trim())) throw new SyntaxError(`"${text.trim()}" is not a number.`);
  return Number(text.replace(',', '.'));
}

/** In a list a comma parts two numbers, so it cannot be a decimal mark. */
const numbersIn = (text: string): number[] =>
  text
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(numberIn);

interface FieldProps {
  label: string;
  value: string | number | undefined;
  /** The shape that this text would give. */
  read(text: string): object;
  isWide?: boolean;
}

/** Takes a value on Enter or on leaving it. One that would not do stays there, with the cause. */
function Field({ label, value = '', read, isWide }: FieldProps): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    setTyped(undefined);
    setProblem(undefined);
  }, [value]);
  const enter = (text: string): void => {
    try {
      const { data, error } = DRAWN_SCHEMAS[chosen.value?.list ?? 'racks'].safeParse(read(text));
      setProblem(error?.issues[0]?.message);
      if (data) change(data);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      setProblem(error.message);
    }
  };
  return (
    <label class={isWide ? 'field wide' : 'field'}>
      <span class="hint">{label}</span>
      <input
        type="text"
        autocomplete="off"
        spellcheck={false}
        aria-invalid={problem !== undefined}
        value={typed ?? value}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onChange={({ currentTarget }) => enter(currentTarget.value)}
      />
      {problem && (
        <span class="problem" role="alert">
          {plain(problem)}
        </span>
      )}
    </label>
  );
}

function Box({ shape }: { shape: Rack | Bay }): JSX.Element {
  const { pose, size } = shape;
  const part = (label: string, key: 'pose' | 'size', at: number): JSX.Element => (
    <Field
      label={label}
      value={shape[key][at]}
      read={(text) => ({ ...shape, [key]: shape[key].with(at, numberIn(text)) })}
    />
  );
  return (
    <>
      <Field
        label="Yaw (°)"
        value={Number((pose[2] * DEGREES).toFixed(1))}
        read={(text) => ({ ...shape, size, pose: pose.with(2, tidy(numberIn(text) / DEGREES)) })}
      />
      {part('Centre x (m)', 'pose', 0)}
      {part('Centre y (m)', 'pose', 1)}
      {part('Length (m)', 'size', 0)}
      {part('Depth (m)', 'size', 1)}
      {'slots' in shape ? (
        <>
          <Field label="Slots" value={shape.slots} read={(text) => ({ ...shape, slots: numberIn(text) })} />
          <Field
            label="Levels (m)"
            value={shape.levels.join(', ')}
            read={(text) => ({ ...shape, levels: numbersIn(text) })}
          />
        </>
      ) : (
        <Field
          label="Elevation (m)"
          value={shape.elevation}
          read={(text) => ({ ...shape, elevation: numberIn(text) })}
        />
      )}
    </>
  );
}

function Area({ zone }: { zone: Zone }): JSX.Element {
  const { id, polygon } = zone;
  const limit = (label: string, key: 'maxSpeed' | 'maxTurnRate' | 'maxForce'): JSX.Element | false =>
    zone.kind === 'limit' && (
      <Field
        label={label}
        value={zone[key]}
        read={(text) => {
          const { [key]: _old, ...rest } = zone;
          return text.trim() ? { ...rest, [key]: numberIn(text) } : rest;
        }}
      />
    );
  return (
    <>
      <Field
        isWide
        label="Corners (x y; x y; …)"
        value={polygon.map((corner) => corner.join(' ')).join('; ')}
        read={(text) => ({
          ...zone,
          polygon: text
            .split(';')
            .map(numbersIn)
            .filter(({ length }) => length > 0),
        })}
      />
      <Choice
        label="Kind"
        options={Object.entries(KINDS).map(([kind, [name]]) => [kind as Zone['kind'], name] as const)}
        value={zone.kind}
        onChoose={(kind) =>
          kind !== zone.kind && change(DRAWN_SCHEMAS.zones.parse({ id, polygon, kind, ...KINDS[kind][1] }))
        }
      />
      {limit('Speed (m/s)', 'maxSpeed')}
      {limit('Turn rate (rad/s)', 'maxTurnRate')}
      {limit('Force (N)', 'maxForce')}
      {zone.kind === 'restricted' && (
        <Field
          isWide
          label={`Roles (${roleSchema.options.join(', ')})`}
          value={zone.roles.join(', ')}
          read={(text) => ({ ...zone, roles: text.toLowerCase().match(/[^\s,;]+/g) ?? [] })}
        />
      )}
    </>
  );
}

export function Form({ list, shape }: { list: List; shape: Shape }): JSX.Element {
  return (
    <section class="stack" aria-label="Chosen shape">
      <div class="fields">
        <Field label="Name" value={shape.id} read={(text) => ({ ...shape, id: text.trim() })} />
        {'polygon' in shape ? <Area zone={shape} /> : <Box shape={shape} />}
      </div>
      <div class="row">
        <button type="button" onClick={() => take('move')}>
          Move
        </button>
        {'slots' in shape && (
          <button type="button" onClick={() => change(turnedRound(shape))}>
            Turn round
          </button>
        )}
        <button type="button" onClick={() => draft.value && add(list, copyOf(draft.value, list, shape))}>
          Copy
        </button>
        <button type="button" onClick={() => change(undefined)}>
          Delete
        </button>
      </div>
    </section>
  );
}
