// The API as data: the server registers it, OpenAPI describes it, and clients take their types from it.
// Nothing here may import from Node, since the console bundles it.
export * from './contract/bounds.ts';
export * from './contract/routes.ts';
export * from './contract/shifts.ts';
export * from './contract/site.ts';
export * from './contract/stream.ts';
export * from './contract/views.ts';
export * from './contract/work.ts';
