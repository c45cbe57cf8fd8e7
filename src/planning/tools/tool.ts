import type { z } from 'zod';
import { parseData } from '../../../adapters/files/document.ts';
import { InputError } from '../../../adapters/input-error.ts';
import type { ToolSpec } from '../../../adapters/model/request.ts';
import { didYouMean } from '../../../adapters/text.ts';
import { portableSchema } from './json-schema.ts';

/** A tool only reads a call into a request of type R. Whoever offers it carries that out. */
export interface Tool<R> {
  name: string;
  description: string;
  schema: z.ZodObject;
  /** Calling it changes nothing. */
  isReadOnly?: boolean;
  /** Throws an InputError if the arguments will not do. */
  read(args: Record<string, unknown>): R;
}

const MAX_NAME_SHOWN = 60;

export function tool<S extends z.ZodObject, R>(
  about: Omit<Tool<R>, 'read' | 'schema'> & { schema: S },
  request: (args: z.output<S>) => R,
): Tool<R> {
  return { ...about, read: (args) => request(parseData(args, about.schema, about.name) as z.output<S>) };
}

export function specOf({ name, description, schema }: Tool<unknown>): ToolSpec {
  return { name, description, parameters: portableSchema(schema) };
}

/** The request that a call makes. Throws an InputError, worded for the model, if it makes none. */
export function readCall<R>(tools: readonly Tool<R>[], name: string, args: unknown): R {
  const called = tools.find((each) => each.name === name);
  if (!called) {
    const names = tools.map((each) => each.name);
    const hint = didYouMean(name, names) || ` The tools are ${names.join(', ')}.`;
    throw new InputError(`There is no tool "${name.slice(0, MAX_NAME_SHOWN)}".${hint}`);
  }
  if (typeof args !== 'object' || args === null || Array.isArray(args))
    throw new InputError(`The arguments of ${name} are not a JSON object.`);
  // Many models write null or "" for a parameter that they mean to leave out.
  return called.read(Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null && value !== '')));
}
