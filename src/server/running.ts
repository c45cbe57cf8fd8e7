import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { operatorSchema } from '../../safety/schema/site.ts';
import { explained } from '../log/errors.ts';
import { homeFolder } from '../log/home.ts';

const runningSchema = z.object({
  pid: z.int().positive(),
  url: z.url(),
  log: z.string(),
  operators: z.array(operatorSchema),
});

/** A note that a server leaves for this user's terminal commands. It holds no secret. */
export type Running = z.infer<typeof runningSchema>;

const folder = (): string => join(homeFolder(), 'servers');

/** Gives the function that takes the note away again. */
export async function announce(server: Omit<Running, 'pid'>): Promise<() => Promise<void>> {
  const { pid } = process;
  const path = join(folder(), `${pid}.json`);
  try {
    await mkdir(folder(), { recursive: true, mode: 0o700 });
    await writeFile(path, `${JSON.stringify({ pid, ...server })}\n`, { mode: 0o600 });
  } catch (error) {
    throw explained(error, `Cannot write ${path}`);
  }
  return () => rm(path, { force: true });
}

/** Those whose process is alive. A server that was killed leaves its note behind. */
export async function runningServers(): Promise<Running[]> {
  const found: Running[] = [];
  for (const name of await readdir(folder()).catch(() => [])) {
    try {
      const server = runningSchema.parse(JSON.parse(await readFile(join(folder(), name), 'utf8')));
      // Signal 0 only asks whether the process is there.
      process.kill(server.pid, 0);
      found.push(server);
    } catch {
      // It has ended, or its note is half written.
    }
  }
  return found;
}
