import { ROUTES, type Route } from '../../src/server/contract/routes.ts';
import { fieldsOf, nodeOf } from './fields.ts';
import { code, sentences, table } from './markdown.ts';

function keysOf(label: string, schema: Route['body']): string | false {
  const fields = schema ? fieldsOf(nodeOf(schema)) : [];
  const names = fields.map(({ name, isRequired }) => (isRequired ? name : `${name}?`));
  return names.length > 0 && `${label}: ${code(names.join(', '))}`;
}

function rolesOf({ roles }: Route): string {
  if (roles === 'open') return 'no token';
  return roles.map((role) => role.charAt(0).toUpperCase()).join('');
}

export function routeTable(): string {
  const rows = Object.values<Route>(ROUTES).map((route) => [
    code(`${route.method} ${route.path}`),
    rolesOf(route),
    [route.keyed && 'key', route.expires && 'view'].filter(Boolean).join(', '),
    sentences(route.summary, keysOf('Query', route.query), !route.isFile && keysOf('Body', route.body)),
  ]);
  return table(['Route', 'Roles', 'Headers', 'Purpose'], rows);
}
