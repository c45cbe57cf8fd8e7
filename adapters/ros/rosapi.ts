import { z } from 'zod';
import { parseText } from './command/guard-status.ts';
import type { Channel } from './wire/channel.ts';
import type { RosVersion } from './wire/dialect.ts';

const names = z.array(z.string());
const topicsSchema = z.object({ topics: names, types: names });
const valueSchema = z.object({ value: z.string() });

/** The node that serves a topic or an action, where it is named after it as controllers are. */
export function ownerOf(name: string): string {
  return name.slice(0, name.lastIndexOf('/'));
}

/** Looks at a robot's graph. Each method gives nothing if rosapi is missing, too slow, or answers in another shape. */
export class Rosapi {
  constructor(
    private readonly channel: Channel,
    private readonly deadline: number,
  ) {}

  /** Each topic's type. */
  async topics(): Promise<Map<string, string> | undefined> {
    const list = await this.ask('topics', {}, topicsSchema);
    return list && new Map(list.topics.map((topic, index) => [topic, list.types[index] ?? '']));
  }

  async list(kind: 'services' | 'action_servers'): Promise<string[] | undefined> {
    return (await this.ask(kind, {}, z.object({ [kind]: names })))?.[kind];
  }

  async nodesOf(topic: string, kind: 'publishers' | 'subscribers'): Promise<string[] | undefined> {
    return (await this.ask(kind, { topic }, z.object({ [kind]: names })))?.[kind];
  }

  /** `key` is written with dots, as on ROS 2. There, a parameter that is not set reads as "". */
  async parameter<T>(version: RosVersion, node: string, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const name = version === 1 ? `${node}/${key.replaceAll('.', '/')}` : `${node}:${key}`;
    const answer = await this.ask('get_param', { name }, valueSchema);
    return answer && parseText(answer.value, schema);
  }

  private async ask<T>(service: string, args: object, schema: z.ZodType<T>): Promise<T | undefined> {
    const reply = await this.channel.call(`/rosapi/${service}`, args, this.deadline);
    return reply.ok ? schema.safeParse(reply.values).data : undefined;
  }
}
