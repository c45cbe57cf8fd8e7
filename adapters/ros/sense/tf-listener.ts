import type { Cancel, Clock } from '../clock.ts';
import type { Profile } from '../profile.ts';
import type { Channel } from '../wire/channel.ts';
import { TYPES } from '../wire/dialect.ts';
import type { FrameTree } from './frames.ts';
import { tfSchema } from './messages.ts';

/** Seconds for which the second subscription is kept, and from one to the next. */
const FETCH = { lasts: 1, every: 2 } as const;

/** Fills a tree from a robot's two TF topics. */
export class TfListener {
  private subscribeAnew?: () => Cancel;
  private fetch?: { at: number; end?: Cancel };

  /** `lifetime` is that of a transform that is not static. */
  constructor(
    private readonly tree: FrameTree,
    private readonly clock: Clock,
    private readonly lifetime: number,
    private readonly onSkipped: (topic: string, flaws: string[]) => void,
  ) {}

  listen(channel: Channel, { topic, staticTopic }: Profile['tf']): void {
    const subscribe = (name: string, lifetime: number, spelling = name): Cancel =>
      channel.subscribeTo({ topic: spelling, type: TYPES.tf }, tfSchema, (message) => {
        this.tree.add(message, this.clock.now() + lifetime);
        this.onSkipped(name, message.skipped);
      });
    subscribe(staticTopic, Number.POSITIVE_INFINITY);
    subscribe(topic, this.lifetime);
    this.subscribeAnew = () => subscribe(staticTopic, Number.POSITIVE_INFINITY, staticTopic.slice(1));
  }

  /**
   * On ROS 2, rosbridge gives every publisher's latched message only to a topic's first client, and one to the rest.
   * It tells topics apart by spelling, so the relative name gets them all. That is soon given back, for the next client.
   * Call this often: it fetches once, and again while a frame is missing.
   */
  fetchStatic(isFrameMissing: boolean): void {
    const { fetch } = this;
    const since = this.clock.now() - (fetch?.at ?? 0);
    if (fetch?.end !== undefined && since > FETCH.lasts) {
      fetch.end();
      fetch.end = undefined;
    } else if (fetch === undefined || (isFrameMissing && since > FETCH.every)) {
      this.fetch = { at: this.clock.now(), end: this.subscribeAnew?.() };
    }
  }
}
