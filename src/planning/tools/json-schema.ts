import { z } from 'zod';

type Node = z.core.JSONSchema.JSONSchema;

function portable({ type, description, enum: options, properties, required, items, prefixItems }: Node): Node {
  const element = (prefixItems?.[0] ?? items) as Node | undefined;
  const fields = properties && Object.entries(properties).map(([name, field]) => [name, portable(field as Node)]);
  return {
    type,
    ...(description && { description }),
    ...(options && { enum: options }),
    ...(element && { items: portable(element) }),
    ...(prefixItems && { minItems: prefixItems.length, maxItems: prefixItems.length }),
    ...(fields && { properties: Object.fromEntries(fields), required: required ?? [], additionalProperties: false }),
  };
}

/**
 * The part of JSON Schema that endpoints have in common. Hosted ones refuse an array without `items`, and so a tuple;
 * llama.cpp unrolls each length limit into its grammar. What is left out is still enforced, by zod and the authority.
 */
export function portableSchema(schema: z.ZodObject): Node & { type: 'object' } {
  return { ...portable(z.toJSONSchema(schema, { io: 'input' })), type: 'object' };
}
