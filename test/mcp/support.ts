import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';
import { apiInProcess } from '../../src/server/api.ts';
import { Sessions } from '../../src/server/identity/sessions.ts';
import { TokenFolder } from '../../src/server/identity/tokens.ts';
import { Picker } from '../../src/server/mcp/picker.ts';
import { startServer } from '../../src/server/serve.ts';
import { room } from '../model/support.ts';
import { cliEntry } from '../support/cli.ts';

/** Takes a minute at a pace of 1. */
export const CRAWL = { path: [[2.6, 2]], speed: 0.01 };

export async function clientOn(transport) {
  const client = new Client({ name: 'test', version: '1' });
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(transport, { timeout: 170_000 });
  onTestFinished(() => client.close());
  const call = async (name, args, options) => {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, {
      timeout: 170_000,
      ...options,
    });
    return { ...(content[0].type === 'text' ? JSON.parse(content[0].text) : content[0]), ...(isError && { isError }) };
  };
  return { client, call, faults };
}

export function cliTransport(args) {
  return new StdioClientTransport({
    command: process.execPath,
    args: [...cliEntry(), 'mcp', ...args],
    env: process.env,
    stderr: 'ignore',
  });
}

async function watchedTwin({ site, pace } = {}) {
  const records = [];
  const bridge = await openBridge({ site: parseSite(room(site)), pace, onRecord: (record) => records.push(record) });
  return { bridge, ofType: (wanted) => records.filter(({ type }) => type === wanted) };
}

/** What `serve` starts, on loopback. */
export async function served(options) {
  const twin = await watchedTwin(options);
  const sessions = new Sessions(new TokenFolder());
  const server = await startServer({ bridge: twin.bridge, sessions, ports: [0] });
  onTestFinished(() => server.close());
  return { ...twin, ...server, sessions };
}

export async function inProcess(options) {
  const twin = await watchedTwin(options);
  const { call, close } = await apiInProcess({ bridge: twin.bridge, identity: { name: 'agent', role: 'planner' } });
  return { ...twin, picker: await Picker.reach(call), close };
}
