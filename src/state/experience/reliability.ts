import type { CalibrationView } from '../../../adapters/ports/experience.ts';
import { tidy } from '../grounding/feedback.ts';

const BINS = 10;

/** Confidence against how often it was right, in bins of equal width. */
export class ReliabilityCurve {
  readonly #bins = Array.from({ length: BINS }, () => ({ count: 0, confidence: 0, hits: 0 }));
  count = 0;

  add(confidence: number, isHit: boolean): void {
    const bin = this.#bins[Math.min(BINS - 1, Math.floor(confidence * BINS))];
    if (!bin) return;
    bin.count += 1;
    bin.confidence += confidence;
    bin.hits += Number(isHit);
    this.count += 1;
  }

  view(): CalibrationView['stated'] {
    const bins = this.#bins.flatMap(({ count, confidence, hits }, index) => {
      const range = { from: index / BINS, to: (index + 1) / BINS };
      return count === 0
        ? []
        : [{ ...range, count, confidence: tidy(confidence / count), hitRate: tidy(hits / count) }];
    });
    const gap = this.#bins.reduce((sum, { confidence, hits }) => sum + Math.abs(confidence - hits), 0);
    return { bins, error: tidy(gap / Math.max(1, this.count)) };
  }
}
