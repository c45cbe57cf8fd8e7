import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { poseIn } from '../../planning/typed-pose.ts';
import { call } from '../link/connection.ts';
import { Act } from '../panels/act.tsx';
import { plain } from '../panels/parts.tsx';
import { chooseCarton, correctedPlace, site } from '../store.ts';

async function report(id: string, place: string | null): Promise<void> {
  const typed = place === null ? undefined : poseIn(place);
  const pose = typed && ([typed[0], typed[1], typed[2] ?? 0] as [number, number, number]);
  await call('reconcile', {
    params: { id },
    body: place === null ? { pose: null } : pose ? { pose } : { location: place },
  });
  chooseCarton(undefined);
}

/** A person says where a carton really is. A click on the map only fills the field in, so a slip changes nothing. */
export function Correction({ id }: { id: string }): JSX.Element {
  const [field, form] = [useRef<HTMLInputElement>(null), useRef<HTMLDivElement>(null)];
  useLayoutEffect(() => field.current?.focus(), [id]);
  const place = correctedPlace.value?.trim() ?? '';
  return (
    <>
      <p class="prompt-text">
        Where is <strong>{plain(id)}</strong>? Click the map, or type it.
      </p>
      <div class="row" ref={form}>
        <input
          ref={field}
          type="text"
          aria-label="Its place"
          placeholder={site.value?.racks ? 'x, y or a location' : 'x, y'}
          autocomplete="off"
          value={correctedPlace.value}
          onInput={({ currentTarget }) => {
            correctedPlace.value = currentTarget.value;
          }}
          onKeyDown={({ key }) => key === 'Enter' && form.current?.querySelector('button')?.click()}
        />
        <Act class="primary" disabled={place === ''} act={() => report(id, place)}>
          It is there
        </Act>
        <Act act={() => report(id, null)}>It has left the warehouse</Act>
      </div>
    </>
  );
}
