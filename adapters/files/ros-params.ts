import type { z } from 'zod';
import { InputError } from '../input-error.ts';
import { readSource } from './document.ts';
import { describeProblem, isContainer, type KeyPath, type Source, valueAt } from './source.ts';

const PARAMETERS = 'ros__parameters';
/** YAML takes a key and its value for one text if a no-break space parts them. */
const SWALLOWED_KEY = /^[\w.]+:[\u00a0\u202f]/;
const NO_BREAK = 'has a no-break space where a plain space belongs.';

const isMapping = (value: unknown): value is Record<string, unknown> => isContainer(value) && !Array.isArray(value);

/** One node's part of a ROS 2 parameter file. A name is written with dots, however the file nests it. */
export class NodeParams {
  constructor(
    private readonly source: Source,
    private readonly paths: Map<string, KeyPath>,
  ) {}

  has(name: string): boolean {
    return this.paths.has(name);
  }

  /** `expected` describes the schema, for the error. */
  get<T>(name: string, schema: z.ZodType<T>, expected: string): T | undefined {
    const path = this.paths.get(name);
    if (path === undefined) return undefined;
    const { success, data } = schema.safeParse(valueAt(this.source.data, path));
    if (!success) throw new InputError(this.describe(name, `expected ${expected}.`));
    return data;
  }

  describe(name: string, message: string): string {
    return describeProblem(this.source, { path: this.paths.get(name) ?? [], message });
  }
}

/** A ROS 2 parameter file. Its nodes are known by the last part of their names, whatever their namespace. */
export class RosParams {
  private readonly source: Source;
  private readonly sections: { name: string; fullName: string; path: KeyPath }[] = [];

  constructor(readonly path: string) {
    this.source = readSource(path, 'merge');
    this.findSections([]);
    if (this.sections.length === 0) {
      throw new InputError(`${path}: is no ROS 2 parameter file, since no node in it has ${PARAMETERS}.`);
    }
  }

  names(): string[] {
    return [...new Set(this.sections.map(({ name }) => name))].filter((name) => !name.includes('*'));
  }

  /** With what the file gives every node. As in ROS, the later of two values counts. */
  node(name: string): NodeParams {
    const [first, ...more] = this.sections.filter((section) => section.name === name);
    const other = more.find(({ fullName }) => fullName !== first?.fullName && !fullName.includes('*'));
    if (first && other && !first.fullName.includes('*')) {
      const message = `is a second ${name}, after ${first.fullName}. Give a file for one robot.`;
      throw this.refusal(other.path.slice(0, -1), message);
    }
    const paths = new Map<string, KeyPath>();
    const collect = (path: KeyPath, depth: number): void => {
      const value = valueAt(this.source.data, path);
      if (isMapping(value)) for (const key of Object.keys(value)) collect([...path, key], depth);
      else if (typeof value === 'string' && SWALLOWED_KEY.test(value)) throw this.refusal(path, NO_BREAK);
      else if (value !== null) paths.set(path.slice(depth).join('.'), path);
    };
    for (const section of this.sections) {
      if (section.name === name || section.name === '**') collect(section.path, section.path.length);
    }
    return new NodeParams(this.source, paths);
  }

  private refusal(path: KeyPath, message: string): InputError {
    return new InputError(describeProblem(this.source, { path, message }));
  }

  private findSections(path: string[]): void {
    const value = valueAt(this.source.data, path);
    if (!isMapping(value)) return;
    for (const key of Object.keys(value)) {
      const parts = path.flatMap((part) => part.split('/')).filter(Boolean);
      if (key !== PARAMETERS) this.findSections([...path, key]);
      else this.sections.push({ name: parts.at(-1) ?? '', fullName: `/${parts.join('/')}`, path: [...path, key] });
    }
  }
}
