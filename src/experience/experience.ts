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
    return { probes: [] };
  }
}
