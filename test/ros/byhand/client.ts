import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { decode } from 'cbor2';
import WebSocket from 'ws';

/** Gives the first truthy value of `get`, or undefined once `seconds` have passed. */
export async function within(seconds, get) {
  const deadline = performance.now() + seconds * 1000;
  while (!get() && performance.now() < deadline) await sleep(5);
  return get() || undefined;
}

export async function until(what, get, seconds = 20) {
  const value = await within(seconds, get);
  if (value === undefined) throw new Error(`waited ${seconds} s for ${what}`);
  return value;
}

/** A bare rosbridge client that keeps every frame, and shares no code with the link. */
export class Client {
  frames = [];
  calls = 0;

  static async open(url) {
    const client = new Client();
    client.socket = new WebSocket(url);
    client.socket.on('message', (data, binary) => {
      client.frames.push(binary ? { ...decode(new Uint8Array(data)), binary } : JSON.parse(data));
    });
    await once(client.socket, 'open');
    return client;
  }

  send(frame) {
    this.socket.send(typeof frame === 'string' ? frame : JSON.stringify(frame));
  }

  subscribe(topic, type, options = {}) {
    this.send({ op: 'subscribe', topic, type, ...options });
  }

  publish(topic, msg) {
    this.send({ op: 'publish', topic, msg });
  }

  messages(topic) {
    return this.frames.filter((frame) => frame.topic === topic).map((frame) => frame.msg);
  }

  /** The JSON in the newest std_msgs/String on a topic. */
  latest(topic) {
    const frame = this.frames.findLast((entry) => entry.topic === topic);
    return frame && JSON.parse(frame.msg.data);
  }

  call(service, args = {}) {
    const id = `call-${this.calls++}`;
    this.send({ op: 'call_service', id, service, args });
    return within(4, () => this.frames.find((frame) => frame.id === id));
  }

  close() {
    this.socket.close();
  }
}
