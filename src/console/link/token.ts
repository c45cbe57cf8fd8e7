import { storage } from '../storage.ts';

const KEY = 'pickbridge.token';
/** Each tab keeps its own, so that a second person can sign in beside the first. */
const kept = storage('sessionStorage');

function tokenIn(fragment: string): string | null {
  return new URLSearchParams(fragment).get('token');
}

/** Moves the link's token out of the address bar and the history. */
function takeToken(): string {
  const given = tokenIn(location.hash.slice(1));
  if (given === null) return kept?.getItem(KEY) ?? '';
  history.replaceState(null, '', location.pathname + location.search);
  kept?.setItem(KEY, given);
  return given;
}

export const token: string = takeToken();

/** Takes a token, or a whole link that holds one. An empty one signs out. */
export function signIn(text: string): void {
  const given = tokenIn(text.slice(text.indexOf('#') + 1)) ?? text;
  location.hash = new URLSearchParams({ token: given.trim() }).toString();
}

// A link that is opened in a tab that already shows the console changes only the fragment.
addEventListener('hashchange', () => {
  if (tokenIn(location.hash.slice(1)) !== null) location.reload();
});
