import { McapWriter } from '@mcap/core';
import { z } from 'zod';
import { VERSION } from '../../../../adapters/package.ts';
import { printable } from '../../../../adapters/text.ts';
import type { Point, Pose } from '../../../../safety/schema/basics.ts';
import type { Site } from '../../../../safety/schema/site.ts';
import type { RecordOf } from '../../../log/records/record.ts';
import type { ActionEntry, Entry } from '../entries.ts';
import { momentsOf } from '../incidents.ts';
import type { Line } from '../lines.ts';
import type { Write } from '../out-file.ts';
import { durationOf, proposedPath, Scenery, sightingsOf, trackOf } from '../scenery.ts';
import { tell } from '../story.ts';
import type { Exporter } from './exporter.ts';
import {
  cartonScene,
  FOXGLOVE,
  gridMessage,
  LEVEL,
  type Message,
  peopleScene,
  poseOf,
  routeScene,
  scanMessage,
  siteScene,
  type Time,
} from './foxglove.ts';

const measures = z.object({
  seq: z.int(),
  speed: z.number(),
  turnRate: z.number(),
  push: z.number(),
  lift: z.number(),
  grip: z.number().optional(),
});

const TOPICS = {
  '/map': 'Grid',
  '/keepout_mask': 'Grid',
  '/speed_mask': 'Grid',
  '/site': 'SceneUpdate',
  '/cartons': 'SceneUpdate',
  '/people': 'SceneUpdate',
  '/scan': 'LaserScan',
  '/route': 'SceneUpdate',
  '/tf': 'FrameTransform',
  '/pose': 'PoseInFrame',
  '/log': 'Log',
  '/peaks': 'Peaks',
} as const;

type Topic = keyof typeof TOPICS;
type MessageOn<T extends Topic> = (typeof TOPICS)[T] extends keyof typeof FOXGLOVE
  ? Message<(typeof TOPICS)[T]>
  : z.infer<typeof measures>;

const AFTER_MOTION = new Set<Line['type']>(['effect', 'observation', 'readback', 'belief', 'outcome']);
/** After a seek Foxglove reads only a topic's last message, so each has every carton, unless there are more than these. */
const MAX_REPEATED = 1000;
const MAX_WAITING = 100;
/** Foxglove's seconds have 32 bits. */
const LAST_MILLISECOND = 4_294_967_295_000;

/**
 * Messages are stamped with the log's wall clock, pushed later wherever the robot's own clock ran ahead of it. An
 * unpaced twin does a minute's driving in a second, and would otherwise play as a blur.
 */
export class McapExporter implements Exporter {
  readonly #writer: McapWriter;
  readonly #scenery: Scenery;
  readonly #integrity: string;
  readonly #channels = new Map<Topic, { id: number; sequence: number }>();
  readonly #schemas = new Map<string, number>();
  #pending: { topic: Topic; at: number; message: unknown }[] = [];
  /** In milliseconds. It never steps back. */
  #now = 0;
  /** In a fleet, each robot has its own time, and the wall clock at which its clock read zero. */
  readonly #clocks = new Map<string | undefined, { now: number; zero?: number; run: number | undefined }>();
  /** In a fleet, what goes before the names of the present robot's frame and route. */
  #prefix = '';
  /** By robot: its last action's end on its own clock, and the time at which that clock read zero. */
  readonly #anchors = new Map<string, { run?: number; endedAt: number; zero: number }>();
  readonly #waiting = new Map<string, RecordOf<'incident'>[]>();
  #drawn: Site | undefined;
  #hasBegun = false;
  #hasLeftOutCartons = false;

  private constructor(dir: string, write: Write, integrity: string) {
    let position = 0n;
    const writable = {
      position: (): bigint => position,
      write(bytes: Uint8Array): Promise<void> {
        position += BigInt(bytes.length);
        return write(bytes);
      },
    };
    this.#writer = new McapWriter({ writable });
    this.#scenery = new Scenery(dir);
    this.#integrity = integrity;
  }

  static async start(dir: string, write: Write, integrity: string): Promise<McapExporter> {
    const exporter = new McapExporter(dir, write, integrity);
    await exporter.#writer.start({ profile: '', library: `pickbridge ${VERSION}` });
    return exporter;
  }

  readonly visit = (entry: Entry, isSelected: boolean): void => {
    if (entry.kind !== 'action' || !isSelected) this.#scenery.note(entry);
    if (!isSelected) return;
    const clock = this.#turnTo(entry);
    if (!this.#hasBegun)
      this.#log(
        this.#integrity === 'ok' ? LEVEL.info : LEVEL.error,
        'export',
        `The log's integrity: ${this.#integrity}`,
        0,
      );
    this.#hasBegun = true;
    this.#drawSite(entry);
    this.#drawCartons();
    if (entry.kind === 'action') this.#addAction(entry);
    else this.#tell(entry, tell(entry));
    this.#placeIncidents(entry);
    if (clock) clock.now = this.#now;
  };

  /** A fleet's actions overlap, so each is placed by its robot's clock. */
  #turnTo(entry: Entry): { now: number } | undefined {
    const { run } = entry;
    const wall = Date.parse(entry.time);
    const isFleet = this.#scenery.site?.fleet === true;
    const earlier = isFleet ? this.#clocks.get(run?.robot) : undefined;
    this.#prefix = isFleet ? `${run?.robot}/` : '';
    this.#now = earlier?.now ?? this.#now;
    this.#advanceTo(wall);
    if (!isFleet) return undefined;
    const clock = earlier && earlier.run === run?.seq ? earlier : { now: this.#now, run: run?.seq };
    this.#clocks.set(run?.robot, clock);
    const at = entry.kind === 'action' ? entry.effect?.startedAt : undefined;
    if (at === undefined) return clock;
    clock.zero ??= this.#now - 1000 * at;
    this.#advanceTo(clock.zero + 1000 * at);
    return clock;
  }

  /** An incident is logged seconds after it began: within its action, or after that has been drawn. */
  #placeIncidents(entry: Entry): void {
    const { run } = entry;
    if (!run) return;
    const waiting = this.#waiting.get(run.robot) ?? [];
    if (entry.kind === 'event' && entry.record.type === 'incident' && waiting.length < MAX_WAITING)
      waiting.push(entry.record);
    const anchor = this.#anchors.get(run.robot);
    const isPlaced = ({ at }: RecordOf<'incident'>): boolean => anchor?.run === run.seq && at <= anchor.endedAt;
    for (const incident of waiting.filter(isPlaced)) this.#drawIncident(incident, anchor?.zero ?? 0);
    this.#waiting.set(
      run.robot,
      waiting.filter((each) => !isPlaced(each) && each.seq > run.seq),
    );
    for (const incident of waiting) if (incident.seq < run.seq) this.#drawIncident(incident);
  }

  /** Without a `zero`, it ends when it was logged. Readers sort by time, so it may go before what is written already. */
  #drawIncident(incident: RecordOf<'incident'>, zero?: number): void {
    const now = this.#now;
    const from = zero ?? Date.parse(incident.time) - 1000 * (incident.samples.at(-1)?.at ?? 0);
    for (const { sample, people } of momentsOf(incident)) {
      this.#now = 0;
      this.#advanceTo(from + 1000 * sample.at);
      if (this.#now === 0 || !sample.pose) continue;
      if (sample.scan) this.#send('/scan', scanMessage(this.#stamp, sample.pose, sample.scan));
      if (sample.people) this.#drawPeople(people);
    }
    this.#now = now;
  }

  async drain(): Promise<void> {
    const pending = this.#pending;
    this.#pending = [];
    for (const { topic, at, message } of pending) {
      const channel = this.#channels.get(topic) ?? (await this.#register(topic));
      const time = BigInt(at) * 1_000_000n;
      const data = Buffer.from(JSON.stringify(message));
      await this.#writer.addMessage({
        channelId: channel.id,
        sequence: channel.sequence++,
        logTime: time,
        publishTime: time,
        data,
      });
    }
  }

  async end(caveats: readonly string[]): Promise<string[]> {
    const own = this.#scenery.fault === undefined ? [] : [`A site of this log cannot be drawn: ${this.#scenery.fault}`];
    if (this.#hasLeftOutCartons)
      own.push(
        `With over ${MAX_REPEATED} cartons, /cartons has only their moves. Play from the start to see them all.`,
      );
    for (const incident of [...this.#waiting.values()].flat()) this.#drawIncident(incident);
    await this.drain();
    const metadata = new Map([
      ['integrity', this.#integrity],
      ['caveats', [...caveats, ...own].join('\n')],
    ]);
    await this.#writer.addMetadata({ name: 'pickbridge', metadata });
    await this.#writer.end();
    return own;
  }

  async #register(topic: Topic): Promise<{ id: number; sequence: number }> {
    const type = TOPICS[topic];
    const [name, schema] = type === 'Peaks' ? ['pickbridge.Peaks', measures] : [`foxglove.${type}`, FOXGLOVE[type]];
    const data = Buffer.from(JSON.stringify({ title: name, ...z.toJSONSchema(schema, { io: 'input' }) }));
    const schemaId =
      this.#schemas.get(name) ?? (await this.#writer.registerSchema({ name, encoding: 'jsonschema', data }));
    this.#schemas.set(name, schemaId);
    const id = await this.#writer.registerChannel({ topic, schemaId, messageEncoding: 'json', metadata: new Map() });
    const channel = { id, sequence: 0 };
    this.#channels.set(topic, channel);
    return channel;
  }

  #advanceTo(milliseconds: number): void {
    if (milliseconds > this.#now && milliseconds < LAST_MILLISECOND) this.#now = Math.round(milliseconds);
  }

  get #stamp(): Time {
    return { sec: Math.floor(this.#now / 1000), nsec: (this.#now % 1000) * 1_000_000 };
  }

  #send<T extends Topic>(topic: T, message: MessageOn<T>): void {
    this.#pending.push({ topic, at: this.#now, message });
  }

  #log(level: number, name: string, message: string, seq: number): void {
    this.#send('/log', { timestamp: this.#stamp, level, name, message, file: 'record', line: seq });
  }

  #tell(entry: Entry, lines: readonly Line[]): void {
    const ending = entry.kind === 'event' ? undefined : entry.kind === 'task' ? entry.result : entry.outcome;
    for (const { seq, type, text, details } of lines) {
      const isTrouble =
        ['latch', 'recovery', 'pickMiss'].includes(type) || (seq === ending?.seq && ending.outcome !== 'verified');
      this.#log(
        isTrouble ? LEVEL.warning : LEVEL.info,
        type,
        printable(`#${seq} ${[text, ...details].join('; ')}`),
        seq,
      );
    }
  }

  #drawSite({ run }: Entry): void {
    const { site } = this.#scenery;
    if (!site || site === this.#drawn) return;
    this.#drawn = site;
    if (site.map) this.#send('/map', gridMessage(this.#stamp, site.map));
    if (site.keepoutMask) this.#send('/keepout_mask', gridMessage(this.#stamp, site.keepoutMask));
    if (site.speedMask) this.#send('/speed_mask', gridMessage(this.#stamp, site.speedMask.grid));
    this.#send('/site', siteScene(this.#stamp, site, run?.robot));
  }

  #drawCartons(): void {
    const moves = this.#scenery.takeMoves();
    if (moves.length === 0) return;
    const { cartons } = this.#scenery;
    const isWhole = cartons.size <= MAX_REPEATED;
    this.#hasLeftOutCartons ||= !isWhole;
    const drawn = isWhole
      ? [...moves.filter(({ pose }) => !pose), ...[...cartons.values()].filter(({ pose }) => pose)]
      : moves;
    this.#send('/cartons', cartonScene(this.#stamp, drawn));
  }

  #drawRobot(place: Pose): void {
    const [timestamp, pose] = [this.#stamp, poseOf(place)];
    this.#send('/tf', {
      timestamp,
      parent_frame_id: 'map',
      child_frame_id: `${this.#prefix}base_link`,
      translation: pose.position,
      rotation: pose.orientation,
    });
    if (this.#prefix === '') this.#send('/pose', { timestamp, frame_id: 'map', pose });
  }

  #drawPeople(people: readonly Point[]): void {
    const radius = this.#scenery.site?.policy.people.radius;
    if (radius) this.#send('/people', peopleScene(this.#stamp, `${this.#prefix}people`, people, radius));
  }

  #addAction(entry: ActionEntry): void {
    const lines = tell(entry);
    const path = proposedPath(entry);
    const began = this.#now;
    this.#tell(
      entry,
      lines.filter(({ type }) => !AFTER_MOTION.has(type)),
    );
    if (path.length > 1)
      this.#send(
        '/route',
        routeScene(this.#stamp, `${this.#prefix}route`, path, entry.decisions.at(-1)?.verdict === 'allow'),
      );
    const moments = [
      ...trackOf(entry).map(([seconds, ...place]) => ({ seconds, draw: () => this.#drawRobot(place) })),
      ...sightingsOf(entry).map(([seconds, people]) => ({ seconds, draw: () => this.#drawPeople(people) })),
    ];
    for (const { seconds, draw } of moments.sort((a, b) => a.seconds - b.seconds)) {
      this.#advanceTo(began + 1000 * Math.min(seconds, durationOf(entry)));
      draw();
    }
    this.#advanceTo(began + 1000 * durationOf(entry));
    if (entry.effect) {
      const { peak, robot, startedAt, endedAt } = entry.effect;
      this.#send('/peaks', { seq: entry.seq, ...peak });
      this.#anchors.set(robot, { run: entry.run?.seq, endedAt, zero: began - 1000 * startedAt });
    }
    this.#tell(
      entry,
      lines.filter(({ type }) => AFTER_MOTION.has(type)),
    );
    this.#scenery.note(entry);
    this.#drawCartons();
  }
}
