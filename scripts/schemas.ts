import { z } from 'zod';
import { policyFileSchema, siteFileSchema } from '../adapters/files/site-file.ts';
import { packagedFile } from '../adapters/package.ts';
import { profileSchema } from '../adapters/ros/profile.ts';
import { actionSchema } from '../safety/schema/action.ts';
import { storedRecordSchema } from '../src/audit/record-schema.ts';

/** Each row becomes schemas/NAME.schema.json. Add one, then run `npm run schemas`. */
const SCHEMAS: Record<string, z.ZodType> = {
  site: siteFileSchema,
  policy: policyFileSchema,
  action: actionSchema,
  profile: profileSchema,
  record: storedRecordSchema,
};

export function schemaFiles(): { path: string; text: string }[] {
  return Object.entries(SCHEMAS).map(([name, schema]) => {
    // Draft 7 is the one that every editor reads. As input, a key with a default is optional.
    const { $schema, ...body } = z.toJSONSchema(schema, { target: 'draft-7', io: 'input' });
    const text = `${JSON.stringify({ $schema, title: `pickbridge ${name}`, ...body }, null, 2)}\n`;
    return { path: packagedFile('schemas', `${name}.schema.json`), text };
  });
}
