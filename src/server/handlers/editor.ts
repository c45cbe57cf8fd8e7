import type { Thread } from '../../../adapters/threads/thread.ts';
import { BOUNDS } from '../contract.ts';
import type { EditorApi } from '../editor/editor.ts';
import { Refused } from '../refused.ts';
import { atMost, type Call, type Handlers } from './handler.ts';

const draftInHand = atMost(BOUNDS.draftsAtOnce, 'checks of a site');

function asked<T>(
  { hub, station, identity }: Pick<Call<'siteDraft'>, 'hub' | 'station' | 'identity'>,
  question: (thread: Thread<EditorApi>) => Promise<T>,
): Promise<T> {
  // The file names every carton, and holds what the twin hides.
  const { isWhole, seesTruth } = station.view(identity);
  if (!isWhole || !seesTruth)
    throw new Refused('forbidden', `The site's context rules withhold part of its file from ${identity.name}.`);
  return draftInHand(hub, () => question(hub.editor.thread));
}

export const editorHandlers = {
  siteDraft: (call) => asked(call, (thread) => thread.call('begin')),
  checkSiteDraft: (call) => asked(call, (thread) => thread.call('check', call.body)),
  uploadStock: (call) => asked(call, (thread) => thread.call('takeStock', call.body, call.query.name)),
} satisfies Partial<Handlers>;
