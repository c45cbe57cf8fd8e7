import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { attempt } from '../link/commands.ts';
import { call } from '../link/connection.ts';

/** It asks first, since the world as it stands is left behind. */
export function BeginAnew(): JSX.Element {
  const [isAsking, setAsking] = useState(false);
  if (!isAsking) {
    return (
      <button type="button" class="quiet" onClick={() => setAsking(true)}>
        Begin anew…
      </button>
    );
  }
  const begin = (): void => {
    setAsking(false);
    attempt(call('beginAnew'));
  };
  return (
    <fieldset>
      <legend>Put everything back as the site file has it? This log is sealed and kept.</legend>
      <div class="row even">
        <button type="button" onClick={() => setAsking(false)}>
          Keep this world
        </button>
        <button type="button" class="primary" onClick={begin}>
          Begin anew
        </button>
      </div>
    </fieldset>
  );
}
