const KEPT = 8;

/** Remembers the last few answers of a pure function of plain data. One reading has the same belief worked out often. */
export function recently<Args extends unknown[], T>(work: (...args: Args) => T): (...args: Args) => T {
  const answers = new Map<string, T>();
  return (...args) => {
    const key = JSON.stringify(args);
    const answer = answers.get(key) ?? work(...args);
    answers.set(key, answer);
    if (answers.size > KEPT) answers.delete(answers.keys().next().value as string);
    return answer;
  };
}
