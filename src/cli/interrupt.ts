const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** While the work lasts, Ctrl-C and its kin abort the signal rather than end the process with a robot in motion. */
export async function interruptibly<T>(work: (interrupt: AbortSignal) => Promise<T>): Promise<T> {
  const interrupt = new AbortController();
  const onSignal = (name: string): void => interrupt.abort(`interrupted by ${name === 'SIGINT' ? 'Ctrl-C' : name}`);
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work(interrupt.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}
