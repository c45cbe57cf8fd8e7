import { z } from 'zod';
import { code, codeList, sentences, table } from './markdown.ts';

export type Node = z.core.JSONSchema.JSONSchema;

export interface Field {
  name: string;
  node: Node;
  isRequired: boolean;
}

/** As input, a key with a default is optional. */
export const nodeOf = (schema: z.ZodType): Node => z.toJSONSchema(schema, { io: 'input' });

export function fieldsOf({ properties = {}, required = [] }: Node): Field[] {
  return Object.entries(properties).map(([name, node]) => ({
    name,
    node: node as Node,
    isRequired: required.includes(name),
  }));
}

export function fieldOf(node: Node, name: string): Node {
  const field = fieldsOf(node).find((each) => each.name === name);
  if (!field) throw new Error(`The schema has no field "${name}".`);
  return field.node;
}

export const variantsOf = (node: Node): Node[] => node.oneOf ?? node.anyOf ?? [node];

/** The entry of a list or a dictionary, with how a path to it is written. */
export function entryOf(node: Node): { node: Node; suffix: string } {
  if (typeof node.items === 'object' && !Array.isArray(node.items)) return { node: node.items, suffix: '[]' };
  if (typeof node.additionalProperties === 'object') return { node: node.additionalProperties, suffix: '.NAME' };
  return { node, suffix: '' };
}

function choicesOf(node: Node): string | false {
  const choices = variantsOf(entryOf(node).node).flatMap((variant) => variant.enum ?? []);
  return choices.length > 0 && `Values: ${codeList(choices.map(String))}`;
}

export const meaningOf = (node: Node): string => sentences(node.description, choicesOf(node));

export function defaultOf({ node, isRequired }: Field): string {
  if (isRequired) return 'required';
  const text = typeof node.default === 'string' ? node.default : JSON.stringify(node.default);
  return [undefined, '{}', '[]'].includes(text) ? '' : code(text);
}

function keyRows(node: Node, prefix: string, closed: readonly string[]): string[][] {
  return fieldsOf(node).flatMap((field) => {
    const path = prefix + field.name;
    const entry = entryOf(field.node);
    const inner = closed.includes(path)
      ? []
      : variantsOf(entry.node).flatMap((variant) => keyRows(variant, `${path}${entry.suffix}.`, closed));
    const row = [code(path), defaultOf(field), meaningOf(field.node)];
    return inner.length > 0 && row[1] === '' && row[2] === '' ? inner : [row, ...inner];
  });
}

/** A row for each key of a file, nested ones by their path. The keys in `closed` are opened in another table. */
export function keyTable(node: Node, closed: readonly string[] = []): string {
  return table(['Key', 'Default', 'Meaning'], keyRows(node, '', closed));
}
