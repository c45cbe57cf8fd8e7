export const code = (text: string): string => `\`${text}\``;

export const codeList = (names: readonly string[]): string => names.map(code).join(', ');

/** Joins the parts that are present, each as a sentence. */
export function sentences(...parts: (string | undefined | false)[]): string {
  return parts
    .filter((part) => typeof part === 'string' && part !== '')
    .map((part) => `${part}`.replace(/\.?$/, '.'))
    .join(' ');
}

export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  return [headings, headings.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}
