import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { count } from '../../../adapters/text.ts';
import type { Site } from '../../../safety/schema/site.ts';
import type { DraftCheck, SiteDraft } from '../../server/contract.ts';
import { Icon } from '../panels/icon.tsx';
import { Badge, Choice, CloseButton, plain } from '../panels/parts.tsx';
import { isDrawing } from '../store.ts';
import * as editing from './draft.ts';
import { Form } from './form.tsx';
import { Sketch } from './sketch.tsx';

const MAX_LISTED = 50;
const TOOLS = [
  ['choose', 'Choose'],
  ['racks', 'Rack'],
  ['bays', 'Bay'],
  ['zones', 'Zone'],
] as const;

function leave(): void {
  isDrawing.value = false;
}

/** A text field has an undo of its own. */
function onKey(event: KeyboardEvent): void {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type === 'text';
  if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== 'z') return;
  event.preventDefault();
  editing.go(event.shiftKey ? 1 : -1);
}

function Problem({ text }: { text: string | undefined }): JSX.Element | null {
  return text === undefined ? null : (
    <p class="problem" role="alert">
      <Icon name="alert" /> {text.split('\n').map(plain).join('\n')}
    </p>
  );
}

function summaryOf({ problems, findings, cartons }: DraftCheck): JSX.Element {
  if (problems.length > 0) return <Badge tone="bad">It would not load</Badge>;
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const parts = [count(errors, 'error'), count(findings.length - errors, 'warning'), count(cartons.length, 'carton')];
  return <Badge tone={errors > 0 ? 'bad' : findings.length > 0 ? 'warn' : 'good'}>{parts.join(', ')}</Badge>;
}

function Lint({ draft }: { draft: SiteDraft }): JSX.Element {
  const { draft: of, check, error } = editing.checked.value ?? {};
  const { problems = [], findings = [] } = check ?? {};
  return (
    <section class="stack" aria-label="Lint" aria-busy={of !== draft}>
      <p role="status">{of !== draft ? <Badge tone="busy">Checking</Badge> : check && summaryOf(check)}</p>
      <Problem text={error ?? (problems.join('\n') || undefined)} />
      {error && (
        <button type="button" onClick={editing.check}>
          Check again
        </button>
      )}
      <ul class="stack close-set">
        {findings.slice(0, MAX_LISTED).map(({ severity, subject, message, remedy }, index) => (
          <li key={index}>
            <strong>
              {severity === 'error' ? 'Error' : 'Warning'}, {plain(subject)}:
            </strong>{' '}
            {plain(message)} <span class="muted">{plain(remedy)}</span>
          </li>
        ))}
        {findings.length > MAX_LISTED && <li class="muted">and {findings.length - MAX_LISTED} more</li>}
      </ul>
    </section>
  );
}

function Tools({ draft }: { draft: SiteDraft }): JSX.Element {
  const [chosen, shape] = [editing.chosen.value, editing.chosenShape.value];
  const { draft: of, check } = editing.checked.value ?? {};
  const { stock } = draft;
  const choose = async (input: HTMLInputElement): Promise<void> => {
    if (input.files?.[0]) await editing.stockFrom(input.files[0]);
    // Or else the same file, once mended, could not be chosen again.
    input.value = '';
  };
  return (
    <>
      <Choice<editing.Tool> label="Tool" options={TOOLS} value={editing.tool.value} onChoose={editing.take} />
      <div class="row">
        <button
          type="button"
          disabled={!editing.canGo(-1) && editing.corners.value.length === 0}
          onClick={() => editing.go(-1)}
        >
          Undo
        </button>
        <button type="button" disabled={!editing.canGo(1)} onClick={() => editing.go(1)}>
          Redo
        </button>
        <button type="button" title="Read the site file again" onClick={editing.begin}>
          Start again
        </button>
      </div>
      {chosen && shape && <Form key={`${chosen.list} ${chosen.index}`} list={chosen.list} shape={shape} />}
      <label class="file">
        <input type="file" aria-label="Stock file" onChange={({ currentTarget }) => void choose(currentTarget)} />
        <Icon name="list" /> {stock ? plain(`${stock.name}, ${count(stock.cartons, 'carton')}`) : 'Choose a stock file'}
      </label>
      <button type="button" class="primary" disabled={!check || of !== draft} onClick={editing.save}>
        <Icon name="download" /> Save the site file
      </button>
      <p class="hint">
        The running site stays as it is. Put the saved file{stock && ` and ${plain(stock.name)}`} in the folder of the
        present one, and serve it with <code>--site</code>.
      </p>
    </>
  );
}

/** Stands in place of the live map. The header stays, with the robot's status and the stop button. */
export function Editor({ site }: { site: Site }): JSX.Element {
  const draft = editing.draft.value;
  useEffect(() => {
    if (!draft) void editing.begin();
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <main class="workplace editor">
      {draft && <Sketch site={site} draft={draft} />}
      <div class="side">
        <section class="sheet card" aria-label="Site editor">
          <header>
            <h2>Draw the site</h2>
            {editing.isUnsaved.value && <Badge tone="warn">Not saved</Badge>}
            <CloseButton label="Back to the live map" onClick={leave} />
          </header>
          <div class="scroll stack">
            {draft && <Tools draft={draft} />}
            <Problem text={editing.problem.value} />
            {draft && <Lint draft={draft} />}
          </div>
        </section>
      </div>
    </main>
  );
}
