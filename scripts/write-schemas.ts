import { mkdirSync, writeFileSync } from 'node:fs';
import { packagedFile } from '../adapters/package.ts';
import { schemaFiles } from './schemas.ts';

mkdirSync(packagedFile('schemas'), { recursive: true });
for (const { path, text } of schemaFiles()) writeFileSync(path, text);
