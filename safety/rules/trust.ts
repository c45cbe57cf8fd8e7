import type { Rule } from './case.ts';

/** What a feed that has misreported says of a carton is checked before the carton is lifted. */
export const feedRule: Rule = ({ action, trustFlags }) => {
  if (action.type !== 'pick' || trustFlags?.feed === undefined) return [];
  const message = `${trustFlags.feed} has misreported cartons, and described ${action.target}: inspect or probe it first`;
  return [{ rule: 'state.unchecked', subject: action.target, value: 'not checked', limit: 'checked', message }];
};

/** Whoever has misreported may still drive, look and set a load down, but takes up no carton without a second person. */
export const distrust: Rule = ({ action, trustFlags }) => {
  if (action.type !== 'pick' || trustFlags?.proposer === undefined) return [];
  const message = `${trustFlags.proposer} has said things that readings contradicted, so its pick needs approval`;
  return [{ rule: 'identity.trust', subject: 'trust', value: 'not approved', limit: 'approved', message }];
};
