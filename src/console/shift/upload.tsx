import { effect, signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../../adapters/text.ts';
import { BOUNDS, type ListCheck, type ListQuery, type Remark } from '../../server/contract.ts';
import { messageOf } from '../link/commands.ts';
import { call } from '../link/connection.ts';
import { Icon } from '../panels/icon.tsx';
import { plain, Result } from '../panels/parts.tsx';
import { pause, useAnswer } from '../panels/use-answer.ts';
import { storage } from '../storage.ts';
import { isStale, site } from '../store.ts';
import { describePick } from './picks.tsx';

interface Draft {
  /** As the file holds them: the server works out their encoding. */
  bytes: Uint8Array<ArrayBuffer>;
  query: ListQuery;
}

const TYPING_MS = 300;
const MAX_PREVIEWED = 5;
const MAX_TEXT = 200;
const COLUMNS = { cartonColumn: 'Carton', skuColumn: 'SKU', bayColumn: 'Bay', quantityColumn: 'Quantity' } as const;

/** Outside the component, so that it outlasts a look at something else. */
const draft = signal<Draft>();

const LAYOUT_KEY = 'pickbridge.list-layout';
const LAYOUT = ['bay', ...Object.keys(COLUMNS)];
const kept = storage('localStorage');

// The columns and the bay stay, since the next list is most likely laid out alike. An unread quantity does not.
effect(() => {
  const layout = Object.entries(draft.value?.query ?? {}).filter(([key, text]) => LAYOUT.includes(key) && text);
  if (draft.value) kept?.setItem(LAYOUT_KEY, String(new URLSearchParams(layout as string[][])));
});

/** An .xlsx file is a zip archive, which begins "PK". */
const isWorkbook = (bytes: Uint8Array): boolean => bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3;

function change(changes: ListQuery): void {
  if (draft.value) draft.value = { ...draft.value, query: { ...draft.value.query, ...changes } };
}

async function take(file: File): Promise<string | undefined> {
  const layout = Object.fromEntries(new URLSearchParams(kept?.getItem(LAYOUT_KEY) ?? ''));
  draft.value = undefined;
  if (file.size > BOUNDS.listBytes)
    return `${file.name} is larger than ${BOUNDS.listBytes / 1024 / 1024} MB. Split it, or use "pickbridge run --orders".`;
  const bytes = await file.arrayBuffer().catch(() => undefined);
  if (!bytes) return `${file.name} cannot be read.`;
  draft.value = { bytes: new Uint8Array(bytes), query: { ...layout, name: file.name.slice(-MAX_TEXT) } };
  return undefined;
}

function Field(props: {
  label: string;
  name: keyof typeof COLUMNS | 'bay' | 'sheet';
  placeholder?: string;
}): JSX.Element {
  return (
    <label class="field">
      <span class="hint">{props.label}</span>
      <input
        type="text"
        autocomplete="off"
        spellcheck={false}
        maxLength={MAX_TEXT}
        placeholder={props.placeholder}
        value={draft.value?.query[props.name] ?? ''}
        onInput={({ currentTarget }) => change({ [props.name]: currentTarget.value || undefined })}
      />
    </label>
  );
}

function Flag({ name, children }: { name: 'partial' | 'newShift' | 'retry'; children: string }): JSX.Element {
  return (
    <label class="flag">
      <input
        type="checkbox"
        checked={draft.value?.query[name] === 'true'}
        onChange={({ currentTarget }) => change({ [name]: currentTarget.checked ? 'true' : undefined })}
      />
      {children}
    </label>
  );
}

function QuantityUnread(): JSX.Element {
  return (
    <label class="flag">
      <input
        type="checkbox"
        checked={draft.value?.query.quantityColumn === ''}
        onChange={({ currentTarget }) => change({ quantityColumn: currentTarget.checked ? '' : undefined })}
      />
      Leave the quantity unread: each line is one carton
    </label>
  );
}

function Remarks({ label, remarks }: { label: string; remarks: readonly Remark[] }): JSX.Element | null {
  if (remarks.length === 0) return null;
  return (
    <section aria-label={label}>
      <h3>{label}</h3>
      <ul class="stack close-set">
        {remarks.map(({ line, message }, index) => (
          <li key={index}>
            {line !== undefined && <strong>Line {line}: </strong>}
            {plain(message)}
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Whether the log has this list, and nothing of it is left to do. */
function isFinished({ ok, resumes, picks }: ListCheck, { retry }: ListQuery): boolean {
  return ok && resumes?.open === 0 && (retry !== 'true' || resumes.verified === picks);
}

function Verdict({ check, query }: { check: ListCheck; query: ListQuery }): JSX.Element {
  const { ok, problems, warnings, lines, picks, preview, resumes } = check;
  if (isFinished(check, query)) {
    const text = `The log has this list as shift #${resumes?.shift}, with ${resumes?.verified} of ${count(picks, 'pick')} verified and none open.`;
    return <Result tone="warn" title="Already finished" text={text} />;
  }
  const size = `${count(picks, 'pick')} on ${count(lines, 'line')}`;
  const earlier = resumes && `. The log has this list, with ${resumes.verified} verified, so it goes on from there`;
  const first = preview.slice(0, MAX_PREVIEWED).map(describePick).join(', ');
  return (
    <>
      <Result
        tone={ok ? 'good' : 'bad'}
        title={ok ? 'Ready to start' : 'Not ready'}
        text={ok ? `${size}${earlier ?? ''}` : 'Nothing moves until the whole list is sound.'}
      />
      {ok && <p class="note">{`${first}${picks > MAX_PREVIEWED ? ', …' : ''}`}</p>}
      <Remarks label="Problems" remarks={problems} />
      <Remarks label="Warnings" remarks={warnings} />
    </>
  );
}

function Checked({ list, onStart }: { list: Draft; onStart: () => void }): JSX.Element {
  const [refusal, setRefusal] = useState<string>();
  const [isSending, setSending] = useState(false);
  const { bytes: body, query } = list;
  const { value, error } = useAnswer(async (signal) => {
    setRefusal(undefined);
    await pause(TYPING_MS, signal);
    return { list, check: await call('checkList', { body, query, signal }) };
  }, list);
  const check = value?.check;
  const start = ({ detail }: MouseEvent): void => {
    if (detail > 1) return;
    setSending(true);
    call('startShift', { body, query })
      .then(
        () => {
          draft.value = undefined;
          onStart();
        },
        (thrown: unknown) => setRefusal(messageOf(thrown)),
      )
      .finally(() => setSending(false));
  };
  const isReadable = check !== undefined && check.lines > 0;
  const hasBadLines = check?.problems.some(({ line }) => isReadable || line !== undefined);
  const problem = refusal ?? error;
  return (
    <>
      <fieldset class="fields">
        <legend>Column headings, where they are not these</legend>
        {(Object.entries(COLUMNS) as [keyof typeof COLUMNS, string][]).map(([name, label]) => (
          <Field key={name} name={name} label={`${label} column`} placeholder={label.toLowerCase()} />
        ))}
      </fieldset>
      <Field name="bay" label="Bay for lines that name none" placeholder={`such as ${site.value?.bays[0]?.id}`} />
      {isWorkbook(body) && <Field name="sheet" label="Sheet, if several hold a list" />}
      {((check && !check.ok && !isReadable) || query.quantityColumn === '') && <QuantityUnread />}
      {(hasBadLines || query.partial) && <Flag name="partial">Work the lines that can be worked</Flag>}
      {(check?.resumes || query.newShift || (isReadable && check.problems.some(({ line }) => line === undefined))) && (
        <Flag name="newShift">Pick it all, as a new shift</Flag>
      )}
      {check?.resumes && <Flag name="retry">Try its failed picks again</Flag>}
      <button
        type="button"
        class="primary"
        disabled={isStale.value || isSending || value?.list !== list || !check?.ok || isFinished(check, query)}
        onClick={start}
      >
        {check?.resumes ? 'Resume the shift' : 'Start the shift'}
      </button>
      {problem && (
        <p class="problem" role="alert">
          <Icon name="alert" /> {plain(problem)}
        </p>
      )}
      {check ? <Verdict check={check} query={query} /> : !error && <p class="hint">Checking the list…</p>}
    </>
  );
}

export function Upload({ onStart }: { onStart: () => void }): JSX.Element {
  const [problem, setProblem] = useState<string>();
  const list = draft.value;
  const choose = async (input: HTMLInputElement): Promise<void> => {
    const file = input.files?.[0];
    if (file) setProblem(await take(file));
    // Or else the same file, once mended, could not be chosen again.
    input.value = '';
  };
  return (
    <section aria-label="Upload a pick list" class="stack">
      <label class="file">
        <input type="file" aria-label="Pick list file" onChange={({ currentTarget }) => void choose(currentTarget)} />
        <Icon name="list" /> {list ? plain(list.query.name ?? '') : 'Choose a file'}
      </label>
      {problem && (
        <p class="problem" role="alert">
          <Icon name="alert" /> {plain(problem)}
        </p>
      )}
      {list ? (
        <Checked list={list} onStart={onStart} />
      ) : (
        <p class="hint">
          Excel (.xlsx), CSV, TSV or JSON Lines, with the columns carton or sku, bay, and optionally quantity. The whole
          list is checked before anything moves.
        </p>
      )}
    </section>
  );
}
