import type { ExperienceView } from '../../adapters/ports/experience.ts';
import type { Scene } from '../grounding/scene.ts';
import type { LogRecord } from '../records/record.ts';

/** Telemetry, calibration and trust, as a function of the log. */
export class Experience {
  apply(_record: LogRecord, _scene: Scene): void {}

  /** How often whoever described this carton has been right about a mass. */
  massTrust(_carton: string): number {
    return 0.8;
  }

  /** `shows` tells which cartons may be named. */
  view(_shows: (carton: string) => boolean): ExperienceView {
    const curve = { bins: [], error: 0 };
    return {
      telemetry: { metrics: [], anomalies: [], uncertainty: 0 },
      probes: [],
      calibration: { predictions: 0, stated: curve, corrected: curve, situations: [], worst: [] },
      trust: [],
      promises: [],
      braking: { assumed: 1, inUse: 1, isReduced: false, maxSpeed: 1, stops: 0, summary: 'No stop was measured.' },
    };
  }
}
