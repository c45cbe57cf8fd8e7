import { defaultOf, entryOf, type Field, fieldOf, fieldsOf, meaningOf, type Node, variantsOf } from './fields.ts';
import { code, table } from './markdown.ts';

/** Objects that have a row of their own, by name. A field that holds one does not spell it out. */
export type Shapes = Record<string, Node>;

const marked = ({ name, isRequired }: Field): string => (isRequired ? name : `${name}?`);

function outline(node: Node): string {
  const show = (field: Field): string => (field.node.const ? `${field.name}: ${field.node.const}` : marked(field));
  return fieldsOf(node).map(show).join(', ');
}

function fieldText(field: Field, shapes: Shapes, explained: Set<string>): string {
  const variants = variantsOf(entryOf(field.node).node).map(outline).filter(Boolean);
  const shape = Object.entries(shapes).find(([, node]) => variantsOf(node).map(outline).join() === variants.join());
  const keys = shape ? `*${shape[0]}*` : variants.map((names) => code(`{${names}}`)).join(' or ');
  const fallback = !field.isRequired && defaultOf(field);
  const notes = [meaningOf(field.node).replace(/\.$/, ''), fallback && `default ${fallback}`].filter(Boolean);
  const text = [code(marked(field)), keys, notes.length > 0 && `(${notes.join('; ')})`].filter(Boolean).join(' ');
  // A field that several rows share is explained in the first of them.
  if (explained.has(text)) return code(marked(field));
  explained.add(text);
  return text;
}

export function fieldList(
  node: Node,
  omitted: readonly string[],
  shapes: Shapes,
  explained = new Set<string>(),
): string {
  return fieldsOf(node)
    .filter(({ name }) => !omitted.includes(name))
    .map((field) => fieldText(field, shapes, explained))
    .join(', ');
}

/** A row for each member of a tagged union. The description of its tag says what it is. */
export function variantTable(union: Node, tag: string, omitted: readonly string[], shapes: Shapes = {}): string {
  const explained = new Set<string>();
  const rows = variantsOf(union).map((variant) => {
    const { const: name, description = '' } = fieldOf(variant, tag);
    return [code(String(name)), description, fieldList(variant, [tag, ...omitted], shapes, explained)];
  });
  return table([code(tag), 'Meaning', 'Fields'], rows);
}
