import { InputError } from '../../input-error.ts';
import { didYouMean, printable } from '../../text.ts';

/** Shows a question and gives the line that was typed, or nothing once the input has ended. */
export type Prompt = (question: string) => Promise<string | undefined>;

export interface Question<T> {
  /** As on the command line, without the dashes. */
  flag: string;
  /** Why it is asked, and what to give. */
  text: string;
  /** Throws InputError. */
  parse(answer: string): T;
}

/** Settles each value by its flag, else by what was found, else by asking. Without a prompt, it gathers what is open. */
export class Interview {
  private readonly open: string[] = [];

  /** `flags` has commander's keys, such as `maxSpeed`. */
  constructor(
    private readonly flags: Readonly<Record<string, unknown>>,
    private prompt?: Prompt,
  ) {}

  isGiven(flag: string): boolean {
    return this.given(flag) !== undefined;
  }

  async settle<T>({ flag, text, parse }: Question<T>, found?: T): Promise<T | undefined> {
    const given = this.given(flag);
    if (given === undefined && found !== undefined) return found;
    let answer = given ?? (await this.prompt?.(`${text}\n--${flag} `));
    while (answer !== undefined) {
      try {
        return parse(answer.trim());
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        if (given !== undefined) throw new InputError(`--${flag}: ${error.message}`, { cause: error });
        answer = await this.prompt?.(`${error.message}\n--${flag} `);
      }
    }
    this.prompt = undefined;
    this.open.push(`  --${flag}: ${text}`);
    return undefined;
  }

  /** Asks only if `likely`, which is part of `choices`, does not hold exactly one. */
  choose(flag: string, what: string, choices: string[], likely = choices): Promise<string | undefined> {
    const listed = choices.map(printable).join(', ');
    const parse = (answer: string): string => {
      if (choices.includes(answer)) return answer;
      throw new InputError(`"${printable(answer)}" is not one of ${listed}.${didYouMean(answer, choices)}`);
    };
    return this.settle(
      { flag, text: `Which is ${what}? One of ${listed}.`, parse },
      likely.length === 1 ? likely[0] : undefined,
    );
  }

  /** Throws if a question is open. Otherwise each of these answers is there. */
  finish<T extends object>(answers: T): { [K in keyof T]: Exclude<T[K], undefined> } {
    if (this.open.length === 0) return answers as { [K in keyof T]: Exclude<T[K], undefined> };
    const lead = 'nothing was written, because init does not guess. Add these flags, or run it in a terminal:';
    throw new InputError([lead, ...this.open].join('\n'));
  }

  private given(flag: string): string | undefined {
    const value = this.flags[flag.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())];
    return typeof value === 'string' ? value : undefined;
  }
}
