import type { JSX } from 'preact';
import { count } from '../../../adapters/text.ts';
import { call } from '../link/connection.ts';
import { Icon } from './icon.tsx';
import { Badge, plain, Result, saveFile } from './parts.tsx';
import { useAnswer } from './use-answer.ts';

const MAX_FINDINGS = 100;

export function Audit(): JSX.Element {
  const { value, error } = useAnswer((signal) => call('audit', { signal }));
  if (!value) return <p class="empty">{error ? plain(error) : 'Signing a checkpoint, and checking the log…'}</p>;
  const { ok, records, findings, notes, checked, signedBy, checkpoint } = value;
  return (
    <div class="stack">
      <Result
        tone={ok ? 'good' : 'bad'}
        title={ok ? 'The log holds' : 'The log does not hold'}
        text={`${count(records, 'record')}, ${count(findings.length, 'finding')}`}
      />
      {findings.slice(0, MAX_FINDINGS).map(({ code, seq, message }, index) => (
        <p key={index}>
          <Badge tone="bad">{code}</Badge> {seq !== null && `#${seq}: `}
          {plain(message)}
        </p>
      ))}
      {findings.length > MAX_FINDINGS && <p class="hint">"pickbridge audit" lists the others.</p>}
      <h3>Checked</h3>
      <p>{checked.join(', ')}</p>
      {notes.map((note, index) => (
        <p key={index} class="note">
          {plain(note)}
        </p>
      ))}
      <h3>Signed by</h3>
      <pre>{signedBy ?? 'nobody'}</pre>
      <h3>Checkpoint</h3>
      <pre>{checkpoint}</pre>
      <button type="button" onClick={() => saveFile(`checkpoint-${records}`, checkpoint)}>
        <Icon name="download" /> Save the checkpoint
      </button>
      <p class="hint">Kept on another machine, it shows if this log is ever rolled back.</p>
    </div>
  );
}
