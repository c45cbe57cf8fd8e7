import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { Outcome } from '../../../adapters/ports/planner.ts';
import { printable } from '../../../adapters/text.ts';
import type { Violation } from '../../../safety/schema/verdict.ts';
import type { Tone } from '../model/status.ts';
import { Icon, TONE_ICONS } from './icon.tsx';

/** For what users and planners wrote. Preact keeps it from being markup, and this from reordering a line. */
export const plain: (text: string) => string = printable;

export const OUTCOME_TONES: Record<Outcome, Tone> = {
  verified: 'good',
  failed: 'bad',
  refused: 'bad',
  abstained: 'warn',
  unknown: 'warn',
};

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' });

export function Time({ at, hasDate = false }: { at: string; hasDate?: boolean }): JSX.Element {
  return (
    <time dateTime={at} title={at}>
      {(hasDate ? DATE : TIME).format(new Date(at))}
    </time>
  );
}

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      <Icon name={TONE_ICONS[tone]} />
      {children}
    </span>
  );
}

export function Result({ tone, title, text }: { tone: Tone; title: string; text: string }): JSX.Element {
  return (
    <div class={`result ${tone}`} role="status">
      <Icon name={TONE_ICONS[tone]} />
      <p>
        <strong class="sentence">{title}</strong>
        {plain(text)}
      </p>
    </div>
  );
}

export function CloseButton({ label, onClick }: { label: string; onClick: () => void }): JSX.Element {
  return (
    <button type="button" class="square quiet close" aria-label={label} title={label} onClick={onClick}>
      <Icon name="cross" />
    </button>
  );
}

export function Violations({ violations: all, most }: { violations: readonly Violation[]; most: number }): JSX.Element {
  // Each leg of a path may break the same limit.
  const violations = [...new Map(all.map((violation) => [violation.message, violation])).values()];
  return (
    <span class="violations">
      {violations.slice(0, most).map(({ rule, message }, index) => (
        <span key={index}>
          <code>{rule}</code> {plain(message)}
        </span>
      ))}
      {violations.length > most && <span class="muted">and {violations.length - most} more in the receipt</span>}
    </span>
  );
}

interface ChoiceProps<T> {
  label: string;
  options: readonly (readonly [T, string])[];
  value: T;
  onChoose: (value: T) => void;
}

/** Radio buttons rather than a select, whose open list would swallow the stop key. */
export function Choice<T>({ label, options, value, onChoose }: ChoiceProps<T>): JSX.Element {
  const name = useId();
  return (
    <fieldset class="choice">
      <legend>{label}</legend>
      <div>
        {options.map(([option, text]) => (
          <label key={text} class={option === value ? 'on' : ''}>
            <input type="radio" name={name} checked={option === value} onClick={() => onChoose(option)} />
            {text}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

export function saveFile(name: string, text: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
