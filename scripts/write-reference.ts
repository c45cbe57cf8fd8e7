import { writeFileSync } from 'node:fs';
import { referencePage } from './reference/page.ts';

const { path, text } = referencePage();
writeFileSync(path, text);
