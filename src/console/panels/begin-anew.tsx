import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { call } from '../link/connection.ts';
import { Act } from './act.tsx';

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
  const begin = (): Promise<unknown> => {
    setAsking(false);
    return call('beginAnew');
  };
  return (
    <fieldset>
      <legend>Put everything back as the site file has it? This log is sealed and kept.</legend>
      <div class="row even">
        <button type="button" onClick={() => setAsking(false)}>
          Keep this world
        </button>
        <Act class="primary" act={begin}>
          Begin anew
        </Act>
      </div>
    </fieldset>
  );
}
