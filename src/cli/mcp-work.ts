import { Console } from 'node:console';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { loadSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import { idSchema } from '../../safety/schema/basics.ts';
import { apiInProcess } from '../server/api.ts';
import { attach, type Backend, runningHere, TOKEN_VARIABLE } from '../server/mcp/attach.ts';
import { Picker } from '../server/mcp/picker.ts';
import { mcpServer } from '../server/mcp/server.ts';
import { Tasks } from '../server/mcp/tasks.ts';
import { narrate } from './narrate.ts';
import { openBridgeFor, type RobotFlags } from './open-bridge.ts';
import { EXIT, note } from './output.ts';

interface McpFlags extends RobotFlags {
  attach?: string | true;
  name: string;
  wait: number;
  site?: string;
}

async function ownTwin(flags: McpFlags): Promise<Backend> {
  const loaded = loadSite(flags.site);
  for (const warning of loaded.warnings) note(`warning: ${warning}`);
  const bridge = await openBridgeFor(loaded, flags, (record) => narrate(record).forEach(note));
  note(`Log: ${bridge.logDir}`);
  const { call, close } = await apiInProcess({ bridge, identity: { name: flags.name, role: 'planner' } });
  return { picker: await Picker.reach(call), close };
}

export async function mcp(flags: McpFlags): Promise<void> {
  if (!idSchema.safeParse(flags.name.trim()).success) throw new InputError('--name needs 1 to 200 characters.');
  // Standard output is the protocol's, even if a library should print.
  globalThis.console = new Console(process.stderr);
  let leave = (): void => {};
  const left = new Promise<void>((resolve) => {
    leave = resolve;
  });
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, leave);
  process.stdin.once('end', leave).once('error', leave);
  process.stdout.once('error', leave);

  const { picker, close } = await (flags.attach === undefined
    ? ownTwin(flags)
    : attach(
        flags.attach === true ? await runningHere() : flags.attach,
        flags.name,
        process.env[TOKEN_VARIABLE],
        flags.robot,
      ));
  const tasks = new Tasks(flags.wait);
  const server = mcpServer(picker, tasks);
  server.onerror = ({ message }) => note(`warning: ${message.slice(0, 300)}`);
  server.onclose = leave;
  await server.connect(new StdioServerTransport());
  await left;

  process.stdin.destroy();
  await tasks.halt('the MCP client has gone');
  await close().catch((error: Error) => {
    note(`error: ${error.message}`);
    process.exitCode = EXIT.no;
  });
}
