// The thread that lints drafts of a site, which can take seconds. editor.ts starts it and calls it.
import { answerCalls, giveWay } from '../../../adapters/threads/thread.ts';
import { Drafts } from './drafts.ts';
import type { EditorApi } from './editor.ts';

let drafts: Drafts;

answerCalls<EditorApi>(() => ({
  open(path) {
    drafts = new Drafts(path);
    giveWay();
  },
  begin: () => drafts.begin(),
  takeStock: (bytes, name) => drafts.takeStock(bytes, name),
  check: (draft) => drafts.check(draft),
}));
