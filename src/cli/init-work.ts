import { createInterface } from 'node:readline';
import { writeStarterSite } from '../../adapters/files/starter.ts';
import { initFromRobot } from '../../adapters/ros/init/init.ts';
import { Interview, type Prompt } from '../../adapters/ros/init/interview.ts';
import { note, say, sayJson } from './output.ts';

export type InitOptions = {
  connect?: string;
  nav2Params?: string;
  profile?: string;
  robot?: string;
  map?: string;
  force?: boolean;
  json?: boolean;
};

function shellWord(text: string): string {
  return /^[\w./:=+@\\-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Lines that are typed ahead wait for their questions. */
function terminal(): { prompt: Prompt; close(): void } {
  const reader = createInterface({ input: process.stdin, terminal: false });
  const lines = reader[Symbol.asyncIterator]();
  return {
    async prompt(question) {
      process.stderr.write(question);
      return (await lines.next()).value;
    },
    close: () => reader.close(),
  };
}

export function initStarter(file: string, options: InitOptions): void {
  const { path, warnings } = writeStarterSite(file, options);
  for (const warning of warnings) note(`warning: ${warning}`);
  if (options.json) {
    sayJson({ path, warnings });
    return;
  }
  say(`Wrote ${path}. Try it:`);
  say(`  pickbridge run "move C-104 to bay 4" --site ${shellWord(path)}`);
}

export async function initRobot(file: string, options: InitOptions): Promise<void> {
  const asker = process.stdin.isTTY && process.stderr.isTTY ? terminal() : undefined;
  const address = options.connect === undefined ? undefined : { url: options.connect };
  const interview = new Interview(options, asker?.prompt);
  const result = await initFromRobot({ ...options, site: file, address, interview }).finally(() => asker?.close());
  for (const warning of result.warnings) note(`warning: ${warning}`);
  if (options.json) return sayJson(result);
  const site = `--site ${shellWord(result.path)}`;
  say(
    `Wrote ${result.files.join(', ')}. Check ${result.profile ? 'them against the robot, which moves nothing' : 'it'}:`,
  );
  if (!address || !result.profile) return say(`  pickbridge lint ${site}`);
  // The address may hold a secret.
  const url = /[@?]/.test(address.url) ? 'URL' : shellWord(address.url);
  say(`  pickbridge doctor --connect ${url} --profile ${shellWord(result.profile)} ${site}`);
}
