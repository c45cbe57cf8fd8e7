import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { RobotView } from '../../server/contract.ts';
import { listed } from '../../state/describe.ts';
import { call, switchTo } from '../link/connection.ts';
import type { Tone } from '../model/status.ts';
import { may, me } from '../store.ts';
import { Act } from './act.tsx';
import { Badge, plain } from './parts.tsx';

const STATUSES: Record<RobotView['status'], [Tone, string]> = {
  latched: ['bad', 'stopped'],
  lost: ['bad', 'lost'],
  working: ['busy', 'working'],
  'out-of-service': ['plain', 'out of service'],
  charging: ['plain', 'charging'],
  idle: ['good', 'ready'],
};

function doingOf({ task, load, waitsFor, charge, latches, inService, status }: RobotView): string {
  const facts = [
    ...latches.map(({ reason }) => reason),
    task,
    load && `carries ${load}`,
    waitsFor.length > 0 && `waits for ${listed(waitsFor)}`,
    !inService && status !== 'out-of-service' && 'out of service',
    charge !== undefined && `battery ${Math.round(100 * charge)}%`,
  ];
  return facts.filter(Boolean).join(' · ');
}

function Robot(robot: RobotView): JSX.Element {
  const { id, status, inService, latches } = robot;
  const [tone, word] = STATUSES[status];
  const control = (text: string, act: () => Promise<unknown>, isSafe = false): JSX.Element => (
    <Act key={text} class="quiet" aria-label={`${text}: ${plain(id)}`} isSafe={isSafe} act={act}>
      {text}
    </Act>
  );
  const reset = (): Promise<unknown> => call('reset', { body: { latches: latches.map(({ seq }) => seq) } });
  const service = (): Promise<unknown> => call('setService', { params: { id }, body: { inService: !inService } });
  return (
    <li class="member">
      <button type="button" aria-pressed={id === me.value?.robot} onClick={() => switchTo(id)}>
        {plain(id)}
      </button>
      <Badge tone={tone}>{word}</Badge>
      {latches.length === 0
        ? control('Stop', () => call('stop', { robot: id }), true)
        : may('reset') && control('Reset', reset)}
      {may('setService') && control(inService ? 'Take out' : 'Bring back', service)}
      <span class="note">{plain(doingOf(robot))}</span>
    </li>
  );
}

/** Its pose changes with every state, and is not shown here. */
function Row({ pose: _pose, ...robot }: RobotView): JSX.Element {
  return useMemo(() => <Robot {...robot} />, [JSON.stringify(robot)]);
}

/** Each robot with its job. A click on its name shows its timeline and its instruments. */
export function FleetPanel({ fleet }: { fleet: readonly RobotView[] }): JSX.Element {
  const latches = fleet.flatMap((robot) => robot.latches.map(({ seq }) => seq));
  return (
    <section class="fleet card" aria-label="Robots">
      <header>
        <h2>Robots</h2>
        {latches.length > 1 && may('reset') && (
          <Act class="primary" act={() => call('reset', { body: { latches } })}>
            Reset all {latches.length}
          </Act>
        )}
      </header>
      <ol>
        {fleet.map((robot) => (
          <Row key={robot.id} {...robot} />
        ))}
      </ol>
    </section>
  );
}
