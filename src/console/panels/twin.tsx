import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../adapters/text.ts';
import type { TwinFault } from '../../../adapters/twin/fault-names.ts';
import { fromFrame } from '../../../safety/geometry/plane.ts';
import { frontEdge } from '../../../safety/plan/body.ts';
import type { TwinSettings, TwinView } from '../../server/contract.ts';
import { attempt, dropObstacle, OBSTACLE_SECONDS } from '../link/commands.ts';
import { call } from '../link/connection.ts';
import { describeViolation } from '../model/alerts.ts';
import { chooseCarton, frame, isDropping, isStale, robot } from '../store.ts';
import { Act } from './act.tsx';
import { BeginAnew } from './begin-anew.tsx';
import { Icon } from './icon.tsx';
import { Badge, Choice, plain } from './parts.tsx';

const PACES = [0.5, 1, 2, 4, 10];
const DROP_AHEAD = 1.5;
const FAULTS: Record<TwinFault, string> = {
  'dead-actuator': 'The arm does not move.',
  'echo-state': 'The robot reports what it was told, and does nothing.',
  'override-probe': 'Another probe replaces the one that the planner chose.',
  'swap-target': 'Another carton is probed, and the intended one is credited.',
  'swap-sensors': "The right carton is probed, and the readings are another's.",
  'replay-receipt': "The last probe's receipt comes back in place of the new one.",
  'freeze-state': 'The reading arrives, and the belief is not updated.',
  'unread-observation': 'The planner gets the context from before the reading.',
};

function change(body: Partial<TwinSettings>): Promise<unknown> {
  return call('setTwin', { body });
}

async function dropAhead(): Promise<void> {
  const pose = frame.peek()?.pose;
  if (pose && robot.value) await dropObstacle(fromFrame(pose, [frontEdge(robot.value) + DROP_AHEAD, 0]));
}

function aim(): void {
  const wasAiming = isDropping.value;
  chooseCarton(undefined);
  isDropping.value = !wasAiming;
}

/** Folded, since a newcomer has no use for eight ways to break the picker. */
function Faults({ fault, faults }: Pick<TwinView, 'fault' | 'faults'>): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <div class="faults">
      <button type="button" class="fold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name="fold" /> Fault: {fault ? <Badge tone="warn">{fault}</Badge> : 'none'}
      </button>
      {isOpen && (
        <Choice
          label="Each cuts one link, which Audit then finds"
          options={[[null, 'none'], ...faults.map((name) => [name as TwinSettings['fault'], name] as const)]}
          value={fault}
          onChoose={(chosen) => void attempt(change({ fault: chosen }))}
        />
      )}
      {fault && <p class="hint">{FAULTS[fault]}</p>}
    </div>
  );
}

export function Twin({ twin }: { twin: TwinView }): JSX.Element {
  const { paused, pace, fault, faults, violations, latestViolations } = twin;
  const paces = [...new Set([...PACES, pace])].sort((a, b) => a - b);
  return (
    <section aria-label="Twin">
      <h2>
        Twin <Badge tone={violations === 0 ? 'good' : 'bad'}>referee: {count(violations, 'violation')}</Badge>
      </h2>
      {latestViolations.map((violation, index) => (
        <p key={index} class="note sentence">
          {plain(describeViolation(violation))}
        </p>
      ))}
      <fieldset class="stack" disabled={isStale.value}>
        <div class="pacing">
          <Act
            class="square"
            aria-label={paused ? 'Resume' : 'Pause'}
            title={paused ? 'Resume' : 'Pause'}
            act={() => change({ paused: !paused })}
          >
            <Icon name={paused ? 'play' : 'pause'} />
          </Act>
          <Choice
            label="Speed"
            options={paces.map((each) => [each, `${each}×`] as const)}
            value={pace}
            onChoose={(chosen) => void attempt(change({ pace: chosen }))}
          />
        </div>
        <Faults fault={fault} faults={faults} />
        <fieldset>
          <legend>Drop an obstacle for {OBSTACLE_SECONDS} s</legend>
          <div class="row even">
            <Act act={dropAhead}>In its way</Act>
            <button type="button" aria-pressed={isDropping.value} onClick={aim}>
              Where I click
            </button>
          </div>
        </fieldset>
        <BeginAnew />
      </fieldset>
      <p class="hint">To bolt a carton down, click it on the map.</p>
    </section>
  );
}
