import type { z } from 'zod';
import type { Readings, Sensor } from '../../../safety/schema/readings.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { CameraImage } from '../../ports/robot.ts';
import { didYouMean } from '../../text.ts';
import type { Clock } from '../clock.ts';
import { barcodeSchema, flagSchema, OwnArmSenses } from '../own-arm/readings.ts';
import type { Profile } from '../profile.ts';
import type { Channel, Dropped, Subscription } from '../wire/channel.ts';
import { type RosVersion, TYPES } from '../wire/dialect.ts';
import { Beams } from './beams.ts';
import { toBase, toCamera, toForce, toPeople, toScan } from './convert.ts';
import { FrameTree } from './frames.ts';
import { ArmJoints } from './joints.ts';
import * as messages from './messages.ts';
import { TfListener } from './tf-listener.ts';
import { type RobotClock, TopicClock } from './time.ts';
import { compose, IDENTITY, invert, type Transform, toPose } from './transform.ts';

export interface Problem {
  kind: 'invalid' | 'stamp' | 'frame' | 'joints';
  message: string;
}

/** One subscribed topic, and how it has fared. */
export interface Feed extends Subscription {
  sensor: Sensor | 'image';
  /** The profile's key that names the topic. */
  key: string;
  /** The link connects without it. */
  optional?: boolean;
  clock: TopicClock;
  count: number;
  /** The newest stamp, on the topic's own clock. */
  newest: number;
  /** Why the latest message gave no reading. */
  problem?: Problem;
}

/** A scan as it came, and where its scanner stands on the base. */
export interface Scanned {
  message: messages.Scan;
  scanner: Transform;
}

export interface SensorOptions {
  profile: Profile;
  clock: Clock;
  robotClock: RobotClock;
  dropped: Dropped;
  /** Filled in here. It outlives a connection, so that old readings age rather than vanish. */
  latest: Omit<Readings, 'now'> & { image?: CameraImage };
  /** It outlives a connection too, since static transforms are sent only once. */
  frames?: FrameTree;
  /** The site's, which tell a carton's name from a tracking id. */
  cartonIds?: readonly string[];
  robot?: Pick<RobotSpec, 'battery'>;
  onForce(): void;
}

/** `POWER_SUPPLY_STATUS_CHARGING`. */
const CHARGING = 1;
/** A gauge may read a little more than full. */
const OVERFULL = 1.05;

type Accept<T> = (message: T, at: number) => Problem | undefined;

/** Subscribes to a profile's sensors and keeps the latest reading of each. */
export class Sensors {
  readonly feeds: Feed[] = [];
  version?: RosVersion;
  /** For each topic, what was wrong with the last item that was left out of a message. */
  readonly skipped = new Map<string, string>();
  scanned?: Scanned;
  private readonly tree: FrameTree;
  private readonly transforms: TfListener;
  private baseInMap?: Transform;

  constructor(private readonly options: SensorOptions) {
    const { frames = new FrameTree(), clock, profile } = options;
    this.tree = frames;
    this.tree.keepStatic();
    this.transforms = new TfListener(this.tree, clock, profile.deadlines.transform, (topic, flaws) =>
      this.noteSkipped(topic, flaws),
    );
  }

  /** All but the scan come as JSON: rosbridge on ROS 2 cannot put a covariance into CBOR. */
  listen(channel: Channel): void {
    const { profile, latest, cartonIds } = this.options;
    const { tf, base, scan, force, cartons, people } = profile;
    this.transforms.listen(channel, tf);
    const odometry = { sensor: 'base', key: 'base.odometry', topic: base.odometry, type: TYPES.odometry } as const;
    this.follow(channel, odometry, messages.odometrySchema, (message, at) => this.locate(message, at));
    const scans = { sensor: 'scan', key: 'scan.topic', type: TYPES.scan, topic: scan.topic, cbor: scan.cbor } as const;
    const beams = new Beams(scan);
    this.follow(channel, scans, messages.scanSchema, (message, at) =>
      this.inBaseFrame(message.header, (scanner) => {
        const reading = toScan(message, beams.read(message), scanner);
        this.scanned = { message, scanner };
        if (reading === undefined) return { kind: 'frame', message: 'the scanner leans by more than 10°' };
        latest.scan = { ...reading, at };
      }),
    );
    this.listenToArm(channel);
    this.listenToOwnArm(channel);
    if (this.options.robot?.battery) this.listenToBattery(channel);
    if (force !== undefined) {
      const feed = { sensor: 'force', key: 'force.topic', topic: force.topic, type: TYPES.force } as const;
      this.follow(channel, feed, messages.wrenchSchema, (message, at) => {
        latest.force = { ...toForce(message, force), at };
        this.options.onForce();
      });
    }
    if (cartons !== undefined) {
      const { topic, optional } = cartons;
      const feed = { sensor: 'camera', key: 'cartons.topic', topic, type: TYPES.detections, optional } as const;
      const inventory = new Set(cartonIds);
      this.follow(channel, feed, messages.cartonsSchema, (message, at) =>
        this.inBaseFrame(message.header, (camera) => {
          this.noteSkipped(cartons.topic, message.skipped);
          latest.camera = { ...toCamera(message, camera, cartons, inventory), at };
        }),
      );
    }
    if (people !== undefined) {
      const feed = { sensor: 'people', key: 'people.topic', type: TYPES.detections, ...people } as const;
      this.follow(channel, feed, messages.peopleSchema, (message, at) =>
        this.inBaseFrame(message.header, (camera) => {
          latest.people = { positions: toPeople(message, camera), at };
        }),
      );
    }
  }

  listenToImages(channel: Channel, { topic, compressed, period }: NonNullable<Profile['image']>): void {
    const type = compressed ? TYPES.compressedImage : TYPES.image;
    const feed = { sensor: 'image', key: 'image.topic', topic, type, period, cbor: true, optional: true } as const;
    const schema = compressed ? messages.compressedImageSchema : messages.imageSchema;
    this.follow<z.infer<typeof schema>>(channel, feed, schema, ({ header, ...image }, at) => {
      this.options.latest.image = { ...image, frame: header.frame_id, at };
    });
  }

  /** Many drivers leave its stamp at zero, so a message is as old as its arrival. */
  private listenToBattery(channel: Channel): void {
    const { profile, latest, clock } = this.options;
    const { topic, full } = profile.battery;
    channel.subscribeTo({ topic, type: TYPES.battery }, messages.batterySchema, (state) => {
      const charge = Number.isNaN(state.percentage) ? state.charge / state.capacity : state.percentage / full;
      if (charge >= 0 && charge <= OVERFULL)
        latest.battery = {
          at: clock.now(),
          charge: Math.min(1, charge),
          isCharging: state.power_supply_status === CHARGING,
        };
      else this.noteSkipped(topic, [`its charge is not from 0 to ${full}; see battery.full in the profile`]);
    });
  }

  private noteSkipped(topic: string, flaws: string[]): void {
    this.options.dropped.invalid += flaws.length;
    for (const flaw of flaws) this.skipped.set(topic, flaw);
  }

  private listenToArm(channel: Channel): void {
    const { profile, latest } = this.options;
    if (profile.arm === undefined) return;
    const joints = new ArmJoints(profile.arm);
    const feed = { sensor: 'arm', key: 'arm.jointStates', topic: profile.arm.jointStates, type: TYPES.joints } as const;
    this.follow(channel, feed, messages.jointStateSchema, (message, at) => {
      joints.add(message, at);
      const [missing] = joints.missing();
      if (missing !== undefined) {
        return { kind: 'joints', message: `it has no joint "${missing}".${didYouMean(missing, joints.others)}` };
      }
      latest.arm = joints.reading();
    });
  }

  private listenToOwnArm(channel: Channel): void {
    const { profile, latest, clock, robotClock } = this.options;
    if (profile.ownArm === undefined) return;
    const { jointStates, wrench, evidence } = profile.ownArm;
    const senses = new OwnArmSenses(profile.ownArm, profile.cartons?.ids ?? {}, latest);
    const joints = { sensor: 'ownArm', key: 'ownArm.jointStates', topic: jointStates, type: TYPES.joints } as const;
    this.follow(channel, joints, messages.jointStateSchema, (state, at) => {
      const message = senses.noteJoints(state, at);
      return message === undefined ? undefined : { kind: 'joints', message };
    });
    if (wrench !== undefined) {
      const feed = { sensor: 'force', key: 'ownArm.wrench', topic: wrench, type: TYPES.force } as const;
      this.follow(channel, feed, messages.wrenchSchema, (message, at) =>
        this.inBaseFrame(message.header, (sensor) => void senses.noteWrench(message, sensor, at)),
      );
    }
    if (evidence.load !== undefined) {
      const source = { sensor: 'ownArm', key: 'ownArm.evidence.load', topic: evidence.load, type: TYPES.flag } as const;
      const feed: Feed = { ...source, clock: new TopicClock(robotClock), count: 0, newest: 0 };
      this.feeds.push(feed);
      channel.subscribeTo(feed, flagSchema, ({ data }) => {
        feed.count++;
        senses.noteLoad(data, clock.now());
      });
    }
    if (evidence.barcode !== undefined)
      channel.subscribeTo({ topic: evidence.barcode, type: TYPES.text }, barcodeSchema, ({ data }) =>
        senses.noteBarcode(data),
      );
  }

  private follow<T extends { header: messages.Header }>(
    channel: Channel,
    source: Omit<Feed, 'clock' | 'count' | 'newest'>,
    schema: z.ZodType<T>,
    accept: Accept<T>,
  ): void {
    const { clock, robotClock, dropped } = this.options;
    const feed: Feed = { ...source, clock: new TopicClock(robotClock), count: 0, newest: 0 };
    const subscribed = clock.now();
    const take = (message: T): Problem | undefined => {
      const { seconds, version } = message.header.stamp;
      this.version ??= version;
      // The drivers that share the joint topic interleave their stamps, so each joint keeps its own order.
      if (seconds <= (feed.type === TYPES.joints ? 0 : feed.newest)) {
        return { kind: 'stamp', message: seconds === 0 ? 'its stamps are zero' : 'its stamps do not advance' };
      }
      feed.newest = seconds;
      return accept(message, feed.clock.toLinkTime(seconds, clock.now()));
    };
    this.feeds.push(feed);
    channel.subscribe(feed, (raw) => {
      if (feed.count++ === 0) robotClock.noteRoundTrip(clock.now() - subscribed);
      const parsed = schema.safeParse(raw);
      if (!parsed.success) dropped.invalid++;
      feed.problem = parsed.success ? take(parsed.data) : invalid(parsed.error);
      if (this.version === 2) this.transforms.fetchStatic(feed.problem?.kind === 'frame');
    });
  }

  private locate(odometry: messages.Odometry, at: number): Problem | undefined {
    const { profile, clock, latest } = this.options;
    const { map, base } = profile.frames;
    const child = odometry.child_frame_id;
    const odomInMap = this.tree.lookup(map, odometry.header.frame_id, clock.now());
    if (odomInMap === undefined) return unjoined(map, odometry.header.frame_id);
    const baseInChild = child === '' ? IDENTITY : this.tree.lookup(child, base, clock.now());
    if (baseInChild === undefined) return unjoined(base, child);
    this.baseInMap = compose(compose(odomInMap, odometry.pose.pose), baseInChild);
    latest.base = { ...toBase(odometry, this.baseInMap, baseInChild), at };
    // Odometry that is given in the map frame has localization's corrections in it.
    if (odometry.header.frame_id !== map) latest.base.odometry = toPose(compose(odometry.pose.pose, baseInChild));
  }

  private inBaseFrame(
    { frame_id: frame }: messages.Header,
    use: (frameInBase: Transform) => Problem | undefined,
  ): Problem | undefined {
    const { map, base } = this.options.profile.frames;
    const now = this.options.clock.now();
    const direct = this.tree.lookup(base, frame, now);
    if (direct !== undefined) return use(direct);
    // Some robots give their pose in the odometry message alone.
    const inMap = this.tree.lookup(map, frame, now);
    if (inMap === undefined || this.baseInMap === undefined) return unjoined(base, frame);
    return use(compose(invert(this.baseInMap), inMap));
  }
}

function unjoined(reference: string, frame: string): Problem {
  return { kind: 'frame', message: `no recent TF joins its frame "${frame}" to "${reference}"` };
}

function invalid(error: z.ZodError): Problem {
  return { kind: 'invalid', message: `its messages are invalid (${messages.flawOf(error)})` };
}
