import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../adapters/text.ts';
import { linesOf } from '../../audit/report/lines.ts';
import type { LogRecord } from '../../log/records/record.ts';
import type { Job } from '../../server/contract.ts';
import { describeTask } from '../../state/describe.ts';
import type { Entry, Step } from '../model/timeline.ts';
import { may, openHistory, openReceipt, sheet, timeline } from '../store.ts';
import { Icon } from './icon.tsx';
import { Badge, OUTCOME_TONES, plain, Time } from './parts.tsx';
import { Queue } from './queue.tsx';
import { StepRow } from './step-row.tsx';

const MAX_ENTRIES = 80;

interface GroupProps {
  steps: readonly Step[];
  noun: string;
  /** How many of the latest steps show until the person folds or unfolds the group. */
  shown: number;
  children: ComponentChildren;
}

function Group({ steps, noun, shown, children }: GroupProps): JSX.Element {
  const [isUnfolded, setUnfolded] = useState<boolean>();
  const showsAll = isUnfolded ?? shown >= steps.length;
  const rows = steps.toReversed().slice(0, showsAll ? undefined : isUnfolded === false ? 0 : shown);
  return (
    <>
      {children}
      {steps.length > 0 && (
        <button type="button" class="fold" aria-expanded={showsAll} onClick={() => setUnfolded(!showsAll)}>
          <Icon name="fold" /> {count(steps.length, noun)}
        </button>
      )}
      <ol class="steps">
        {rows.map((step) => (
          <li key={step.proposal.seq}>
            <StepRow step={step} />
          </li>
        ))}
      </ol>
    </>
  );
}

function Task({ entry, isLatest }: { entry: Extract<Entry, { kind: 'task' }>; isLatest: boolean }): JSX.Element {
  const { intent, result, steps } = entry;
  return (
    <Group steps={steps} noun="step" shown={isLatest ? Infinity : 0}>
      <button type="button" class="step task" onClick={() => openReceipt(intent.seq)}>
        <span class="line">
          <span class="title">{plain(describeTask(intent).replace(/^./, (first) => first.toUpperCase()))}</span>
          <Badge tone={result ? OUTCOME_TONES[result.outcome] : 'busy'}>{result?.outcome ?? 'under way'}</Badge>
        </span>
        <span class="line note">
          <span>{plain(result ? result.reason : `For ${intent.identity.name}, planned by ${intent.planner}`)}</span>
          <Time at={intent.time} />
        </span>
      </button>
    </Group>
  );
}

function Happening({ record }: { record: LogRecord }): JSX.Element {
  const [line] = linesOf(record);
  return (
    <button type="button" class={`step event ${record.type}`} onClick={() => openReceipt(record.seq)}>
      <span class="line">
        <span>
          {record.type === 'latch' && <Badge tone="bad">latched</Badge>} {plain(line?.text ?? record.type)}
        </span>
        <Time at={record.time} />
      </span>
    </button>
  );
}

function Item({ entry, isLatestTask }: { entry: Entry; isLatestTask: boolean }): JSX.Element {
  switch (entry.kind) {
    case 'task':
      return <Task entry={entry} isLatest={isLatestTask} />;
    case 'drive':
      return (
        <Group steps={entry.steps} noun="jog" shown={1}>
          <p class="heading">Driven by {plain(entry.steps[0]?.proposal.identity.name ?? '')}</p>
        </Group>
      );
    case 'step':
      return <StepRow step={entry.step} />;
    case 'event':
      return <Happening record={entry.record} />;
  }
}

export function Timeline({ jobs }: { jobs: readonly Job[] }): JSX.Element {
  const { entries, steps } = timeline.value;
  const latestTask = entries.findLast(({ kind }) => kind === 'task');
  return (
    // Covered rather than removed, so that it keeps its place and its folds.
    <section class="timeline card" aria-label="Timeline" inert={sheet.value !== undefined}>
      <header>
        <h2 id="timeline" tabIndex={-1}>
          Timeline <kbd>T</kbd>
        </h2>
        <span class="hint">verdict › effect › outcome</span>
      </header>
      <div class="scroll">
        <ol class="entries">
          {entries
            .slice(-MAX_ENTRIES)
            .toReversed()
            .map((entry) => (
              <li key={entry.seq} class="entry-row">
                <Item entry={entry} isLatestTask={entry === latestTask} />
              </li>
            ))}
        </ol>
        {entries.length > 0 && may('searchHistory') && (
          <p class="empty">
            <button type="button" class="quiet" onClick={openHistory}>
              Search earlier work
            </button>
          </p>
        )}
        {steps.size === 0 && (
          <p class="empty">
            Nothing moves until the authority has allowed it. Each proposal will appear here with its verdict, its
            effect and its outcome. Click one to open its receipt.
          </p>
        )}
      </div>
      {jobs.length > 0 && <Queue jobs={jobs} />}
    </section>
  );
}
