import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { textSource, validate } from '../../../adapters/files/document.ts';
import { LIMITS } from '../../../adapters/files/limits.ts';
import { assembleSite } from '../../../adapters/files/site.ts';
import { type SiteFile, siteFileSchema } from '../../../adapters/files/site-file.ts';
import { parseStock, type Stock } from '../../../adapters/files/stock-file.ts';
import { readText } from '../../../adapters/files/text.ts';
import { type ListEntry, withList, withValue } from '../../../adapters/files/yaml-edit.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { lintSite } from '../../audit/lint/lint.ts';
import { sha256 } from '../../log/merkle.ts';
import { DRAWN_SCHEMAS, type DraftCheck, type DraftStock, type SiteDraft } from '../contract.ts';

const LISTS = ['racks', 'bays', 'zones'] as const;
const STOCKS_KEPT = 8;

function withoutDefaults(value: object, schema: z.ZodType): object {
  const isNeeded = (key: string): boolean =>
    !isDeepStrictEqual(schema.safeParse({ ...value, [key]: undefined }).data, value);
  return Object.fromEntries(Object.entries(value).filter(([key]) => isNeeded(key)));
}

/** Changes to one site file. It reads that file and those that it names, and writes none. */
export class Drafts {
  readonly #path: string;
  readonly #name: string;
  readonly #stocks = new Map<string, Stock>();

  constructor(path: string) {
    this.#path = path;
    this.#name = basename(path);
  }

  begin(): SiteDraft {
    const text = this.#text();
    const { racks, bays, zones } = this.#parsed(text);
    const listed = <T>(values: T[]): { was: number; value: T }[] => values.map((value, was) => ({ was, value }));
    return { base: sha256(text), racks: listed(racks), bays: listed(bays), zones: listed(zones) };
  }

  async takeStock(bytes: Uint8Array, name: string): Promise<DraftStock> {
    const [stock, digest] = [await parseStock(bytes, name), sha256(bytes)];
    this.#stocks.delete(digest);
    this.#stocks.set(digest, stock);
    for (const old of [...this.#stocks.keys()].slice(0, -STOCKS_KEPT)) this.#stocks.delete(old);
    return { name, digest, cartons: stock.lines.length };
  }

  check(draft: SiteDraft): DraftCheck {
    const stock = draft.stock && this.#stocks.get(draft.stock.digest);
    if (draft.stock && !stock) throw new InputError(`The server no longer has ${draft.stock.name}. Choose it again.`);
    const [name, text] = [this.#name, this.#written(draft)];
    try {
      const source = textSource(text, name);
      const loaded = assembleSite(source, dirname(this.#path), stock);
      const findings = lintSite(loaded, () => undefined).findings.map(({ place: _place, ...finding }) => finding);
      return {
        name,
        text,
        problems: [],
        findings,
        cartons: loaded.site.cartons.map(({ pose, size }) => ({ pose, size })),
      };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { name, text, problems: error.message.split('\n'), findings: [], cartons: [] };
    }
  }

  #text(): string {
    return readText(this.#path, LIMITS.documentBytes).replace(/\n?$/, '\n');
  }

  #parsed(text: string): SiteFile {
    return validate(textSource(text, this.#name), siteFileSchema);
  }

  #written(draft: SiteDraft): string {
    let text = this.#text();
    if (sha256(text) !== draft.base)
      throw new InputError(`${this.#name} has changed since this draft began. Start again from the file.`);
    const file = this.#parsed(text);
    const meant = { ...file, ...(draft.stock && { inventory: draft.stock.name }) };
    for (const key of LISTS) {
      const values = draft[key].map(({ value }) => value);
      if (isDeepStrictEqual(values, file[key])) continue;
      const entries = draft[key].map(({ was, value }): ListEntry => {
        const isKept = was !== undefined && isDeepStrictEqual(value, file[key][was]);
        return isKept ? { was } : { was, value: withoutDefaults(value, DRAWN_SCHEMAS[key]) };
      });
      text = withList(text, key, entries);
      Object.assign(meant, { [key]: values });
    }
    if (draft.stock) text = withValue(text, 'inventory', draft.stock.name);
    if (this.#reads(text, meant)) return text;
    throw new InputError(
      `This change would alter more of ${this.#name}, as YAML anchors can. Undo it, and make it by hand.`,
    );
  }

  #reads(text: string, meant: SiteFile): boolean {
    try {
      return isDeepStrictEqual(this.#parsed(text), meant);
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }
}
