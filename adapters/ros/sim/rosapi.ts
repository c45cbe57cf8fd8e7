import { toStamp } from '../wire/dialect.ts';
import { BRIDGE_NODE } from './client.ts';
import type { Graph } from './graph.ts';

/** The services with which a client looks at the graph. */
export function serveRosapi(graph: Graph, robotTime: () => number): void {
  const { topics, services, version } = graph;
  const nodesOf = (members: Iterable<{ node: string }> = []): string[] => [
    ...new Set([...members].map(({ node }) => node)),
  ];
  const serve = (name: string, answer: (args: Record<string, unknown>) => object): void => {
    services.set(`/rosapi/${name}`, answer);
  };
  serve('get_time', () => ({ time: toStamp(robotTime(), version) }));
  serve('topics', () => ({ topics: [...topics.keys()], types: [...topics.values()].map(({ type }) => type) }));
  serve('topic_type', ({ topic }) => ({ type: topics.get(String(topic))?.type ?? '' }));
  serve('topics_for_type', ({ type }) => ({
    topics: [...topics].filter(([, entry]) => entry.type === type).map(([name]) => name),
  }));
  serve('publishers', ({ topic }) => ({ publishers: nodesOf(topics.get(String(topic))?.publishers) }));
  serve('subscribers', ({ topic }) => ({ subscribers: nodesOf(topics.get(String(topic))?.subscribers) }));
  serve('services', () => ({ services: [...services.keys()].filter((name) => !name.includes('/_action/')) }));
  serve('action_servers', () => ({ action_servers: [...graph.actions.keys()] }));
  serve('nodes', () => {
    const members = [...topics.values()].flatMap((entry) => [...entry.publishers, ...entry.subscribers]);
    return { nodes: nodesOf([{ node: BRIDGE_NODE }, { node: '/rosapi' }, ...members]) };
  });
  if (version === 2) serve('get_ros_version', () => ({ version, distro: 'pickbridge-sim' }));
}
