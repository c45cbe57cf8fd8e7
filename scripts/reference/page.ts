import { siteFileSchema } from '../../adapters/files/site-file.ts';
import { packagedFile } from '../../adapters/package.ts';
import { profileSchema } from '../../adapters/ros/profile.ts';
import { twinEventSchema } from '../../adapters/twin/setup.ts';
import { termsSchema } from '../../safety/plan/terms.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import { identitySchema } from '../../safety/schema/basics.ts';
import { policySchema } from '../../safety/schema/policy.ts';
import { zoneSchema } from '../../safety/schema/site.ts';
import { snapshotSchema } from '../../safety/schema/state.ts';
import { bodySchema } from '../../src/log/records/record.ts';
import { commandSections } from './commands.ts';
import { fieldOf, keyTable, nodeOf } from './fields.ts';
import { code, table } from './markdown.ts';
import { routeTable } from './routes.ts';
import { DENYING_RULES, ESCALATING_RULES } from './rules.ts';
import { fieldList, type Shapes, variantTable } from './variants.ts';

const ruleTable = (heading: string, rules: Record<string, string>): string =>
  table(
    ['Rule', heading],
    Object.entries(rules).map(([name, meaning]) => [code(name), meaning]),
  );

function recordSections(): string[] {
  const readings = nodeOf(snapshotSchema);
  const objects: Shapes = {
    identity: nodeOf(identitySchema),
    readings,
    fit: fieldOf(readings, 'fit'),
    terms: nodeOf(termsSchema),
  };
  const shapes: Shapes = { ...objects, action: nodeOf(actionSchema), event: nodeOf(twinEventSchema) };
  return [
    variantTable(nodeOf(bodySchema), 'type', ['files'], shapes),
    table(
      ['Object', 'Fields'],
      Object.entries(objects).map(([name, node]) => [`*${name}*`, fieldList(node, [], shapes)]),
    ),
  ];
}

export function referencePage(): { path: string; text: string } {
  const blocks = [
    '# Reference tables',
    '`npm run docs` generates this page from the source, so do not edit it. Units are SI, and `?` marks an optional field.',
    '[Commands](#commands) · [Rules](#rules) · [Policy keys](#policy-keys) · [Site keys](#site-keys) · ' +
      '[Profile keys](#profile-keys) · [Routes](#routes) · [Records](#records)',

    '## Commands',
    'The exit status is 0 if all is well, 1 if the answer is no, and 2 for unusable input. With `--json`, progress goes ' +
      'to standard error. A shared option is explained under the first command that has it.',
    ...commandSections(),

    '## Rules',
    'See [how the authority judges](safety.md#the-authority).',
    ruleTable('Denies when', DENYING_RULES),
    ruleTable('Escalates when', ESCALATING_RULES),

    '## Policy keys',
    'These go under `policy` in a [site file](sites.md). Every number must be above 0, so none can turn a check off. ' +
      'The defaults suit the default robot; set your own from a risk assessment.',
    keyTable(nodeOf(policySchema)),

    '## Site keys',
    'See [site files](sites.md). `zones` and `twin.events` have their own tables below.',
    keyTable(nodeOf(siteFileSchema), ['policy', 'zones', 'twin.events']),
    '### Zones',
    'Each has an `id`, a `polygon` and a `kind`.',
    variantTable(nodeOf(zoneSchema), 'kind', ['id', 'polygon']),
    '### Twin events',
    "Each has a `type`, and starts `at` a time on the twin's clock (default 0).",
    variantTable(nodeOf(twinEventSchema), 'type', ['at']),

    '## Profile keys',
    'See [ROS profiles](ros.md#profiles).',
    keyTable(nodeOf(profileSchema)),

    '## Routes',
    'The roles are **V**iewer, **P**lanner, **O**perator and **S**upervisor. "key" and "view" mark the routes that take ' +
      '`Idempotency-Key` and `Pickbridge-View`. See [the HTTP API](api.md#the-http-api).',
    routeTable(),

    '## Records',
    'See [the log](log.md#records) for the envelope and the order of records. `schemas/record.schema.json` has every nested field. A repeated field is explained where it first appears.',
    ...recordSections(),
  ];
  return { path: packagedFile('docs', 'reference.md'), text: `${blocks.join('\n\n')}\n` };
}
