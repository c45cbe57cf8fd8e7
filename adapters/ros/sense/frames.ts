import type { TfMessage } from './messages.ts';
import { compose, IDENTITY, invert, type Transform } from './transform.ts';

const MAX_FRAMES = 5000;

interface Edge {
  parent: string;
  transform: Transform;
  stamp: number;
  /** In link time. A static edge never expires. */
  expires: number;
}

/** The latest transform of each TF frame. */
export class FrameTree {
  private readonly edges = new Map<string, Edge>();

  add({ transforms }: Pick<TfMessage, 'transforms'>, expires: number): void {
    for (const { header, child_frame_id: child, transform } of transforms) {
      const known = this.edges.get(child);
      const stamp = header.stamp.seconds;
      // A localizer that repeats its last stamp has stopped localizing.
      if (known !== undefined && Number.isFinite(expires + known.expires) && stamp <= known.stamp) continue;
      if (known === undefined && this.edges.size >= MAX_FRAMES) this.forgetOldest();
      const { translation: position, rotation: orientation } = transform;
      this.edges.set(child, { parent: header.frame_id, transform: { position, orientation }, stamp, expires });
    }
  }

  /** What is left for a new connection, after which the robot's clock may have been set back. */
  keepStatic(): void {
    for (const [child, { expires }] of this.edges) if (Number.isFinite(expires)) this.edges.delete(child);
  }

  isEmpty(): boolean {
    return this.edges.size === 0;
  }

  /** The frame at the top of this one's tree. */
  rootOf(frame: string, now: number): string {
    return [...this.ancestry(frame, now).keys()].at(-1) ?? frame;
  }

  /** Where `frame` stands in `reference`, if edges that have not expired join the two. */
  lookup(reference: string, frame: string, now: number): Transform | undefined {
    const aboveReference = this.ancestry(reference, now);
    for (const [ancestor, inAncestor] of this.ancestry(frame, now)) {
      const referenceInAncestor = aboveReference.get(ancestor);
      if (referenceInAncestor !== undefined) return compose(invert(referenceInAncestor), inAncestor);
    }
    return undefined;
  }

  /** Where the frame stands in itself and in each of its ancestors, nearest first. */
  private ancestry(frame: string, now: number): Map<string, Transform> {
    const found = new Map([[frame, IDENTITY]]);
    let transform = IDENTITY;
    let edge = this.edges.get(frame);
    while (edge !== undefined && edge.expires >= now && !found.has(edge.parent)) {
      transform = compose(edge.transform, transform);
      found.set(edge.parent, transform);
      edge = this.edges.get(edge.parent);
    }
    return found;
  }

  /** Trackers make a frame for each thing that they ever saw. */
  private forgetOldest(): void {
    const [oldest] = [...this.edges].reduce((a, b) => (b[1].expires < a[1].expires ? b : a));
    this.edges.delete(oldest);
  }
}
