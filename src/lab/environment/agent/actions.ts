/** What the agent knows of an action before it has tried it. */
interface Verb {
  /** What it does to the thing that it names. */
  does?: 'seeks' | 'hides' | 'moves' | 'touches';
  /** It brings everything into view. */
  showsAll?: boolean;
  /** Other things may come into view or leave it. */
  changesView?: boolean;
  /** It takes a thing onto the deck, or off it. */
  carries?: boolean;
}

const VERBS: Record<string, Verb> = {
  hide: { does: 'hides' },
  reveal: { showsAll: true },
  move: { does: 'moves' },
  'go to': { does: 'seeks', changesView: true },
  inspect: { does: 'seeks' },
  tap: { does: 'touches' },
  lift: { does: 'touches' },
  pick: { does: 'touches', carries: true, changesView: true },
  place: { carries: true, changesView: true },
};

export interface Act extends Verb {
  verb: string;
  name?: string;
  place?: string;
}

/** Reads one of an environment's available actions. Of a verb that it does not know, the agent expects no change. */
export function actOf(action: string, visible: readonly string[]): Act {
  const verb = Object.keys(VERBS).find((each) => `${action} `.startsWith(`${each} `)) ?? action;
  const known = Object.hasOwn(VERBS, verb) ? VERBS[verb] : undefined;
  const rest = action.slice(verb.length + 1);
  if (known?.does !== 'moves') return { verb, ...known, ...(known?.does && { name: rest }) };
  const [name = rest] = visible.filter((each) => rest.startsWith(`${each} `)).sort((a, b) => b.length - a.length);
  return { verb, ...known, name, place: rest.slice(name.length + 1) };
}
