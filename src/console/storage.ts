/** Absent if the browser blocks site data. What would be kept then lasts until the page is reloaded. */
export function storage(kind: 'localStorage' | 'sessionStorage'): Storage | undefined {
  try {
    return window[kind];
  } catch {
    return undefined;
  }
}
