const SMALL =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen';
const ORDINALS = 'zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth';
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety';

const NUMBER_WORDS = new Map<string, number>([
  ...SMALL.split(' ').map((word, value): [string, number] => [word, value]),
  ...ORDINALS.split(' ').map((word, value): [string, number] => [word, value]),
  ...TENS.split(' ').map((word, index): [string, number] => [word, 20 + 10 * index]),
  ['oh', 0],
]);

/** Joins number words as people say them: "twenty one", "one hundred and four", "one oh four". */
function withDigits(words: readonly string[]): string[] {
  const result: string[] = [];
  let digits = '';
  // The trailing zeros that the next word may fill, as "twenty" leaves one.
  let room = 0;
  for (const word of [...words, '']) {
    const value = NUMBER_WORDS.get(word);
    if (word === 'hundred' && digits !== '') {
      [digits, room] = [`${digits}00`, 2];
    } else if (value !== undefined) {
      const text = String(value);
      digits = (text.length <= room ? digits.slice(0, -text.length) : digits) + text;
      room = value >= 20 ? 1 : 0;
    } else if (word !== 'and' || room !== 2) {
      result.push(digits, word);
      [digits, room] = ['', 0];
    }
  }
  return result.filter((word) => word !== '');
}

/** The runs of letters and of digits in a name, so that "C-104", "c104" and "C 0104" come out alike. */
function wordsOf(name: string): string[] {
  const runs =
    name
      .normalize('NFKC')
      .toLowerCase()
      .replace(/(?<=\d)(st|nd|rd|th)\b/g, '')
      .match(/\p{N}+|\p{L}+/gu) ?? [];
  return withDigits(runs).map((word) => word.replace(/^0+(?=\d)/, ''));
}

export const spelling = (name: string): string => wordsOf(name).join(' ');

/** The ids, or other values, that share each key. An empty key finds nothing. */
export function groupedBy<T>(items: Iterable<T>, keyOf: (item: T) => string | undefined): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/**
 * Finds the ids that a typed name can mean, at the strictest level at which there are any: as written, then in any
 * case or punctuation, then without words such as "carton" or "number", then by its number alone.
 */
export function idMatcher(ids: readonly string[], nouns: readonly string[]): (name: string) => string[] {
  const noise = new Set([...nouns, 'the', 'number', 'no', 'nr']);
  const bare = (name: string): string =>
    wordsOf(name)
      .filter((word) => !noise.has(word))
      .join(' ');
  const levels: { ofName(name: string): string; ofId(id: string): string; index?: Map<string, string[]> }[] = [
    { ofName: (name) => name.trim(), ofId: (id) => id },
    { ofName: spelling, ofId: spelling },
    { ofName: bare, ofId: bare },
    { ofName: (name) => /^\d+$/.exec(bare(name))?.[0] ?? '', ofId: (id) => spelling(id).replace(/^\D+/, '') },
  ];
  return (name) => {
    for (const level of levels) {
      level.index ??= groupedBy(ids, level.ofId);
      const found = level.index.get(level.ofName(name));
      if (found) return found;
    }
    return [];
  };
}
