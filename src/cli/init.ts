import type { Command } from 'commander';
import { note, say, sayJson } from './output.ts';

interface InitOptions {
  map?: string;
  force?: boolean;
  json?: boolean;
}

function shellWord(text: string): string {
  return /^[\w./:=+@\\-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function registerInit(program: Command): void {
  program
    .command('init')
    .description('Write a starter site with a robot, a carton and a bay')
    .argument('[file]', 'the site file to write, as YAML or, if it ends in .json, as JSON', 'site.yaml')
    .option('--map <file>', 'a ROS map_server YAML file to build the site on')
    .option('--force', 'replace the file if it exists')
    .option('--json', 'print the result as JSON')
    .action(async (file: string, options: InitOptions) => {
      const { writeStarterSite } = await import('../../adapters/files/starter.ts');
      const { path, warnings } = writeStarterSite(file, options);
      for (const warning of warnings) note(`warning: ${warning}`);
      if (options.json) return sayJson({ path, warnings });
      say(`Wrote ${path}. Try it:`);
      say(`  pickbridge run "move C-104 to bay 4" --site ${shellWord(path)}`);
    });
}
