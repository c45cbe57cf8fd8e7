import type { LogRecord } from '../../log/records/record.ts';
import { Experience } from '../experience/experience.ts';
import { Beliefs } from './beliefs.ts';
import { Events } from './events.ts';
import { Memories } from './memory.ts';
import { Presence } from './presence.ts';
import type { Known, Scene } from './scene.ts';

/** All that the picker has learned. Like the rest of the world state, it is a function of the log alone. */
export class Grounding {
  readonly experience: Experience;
  readonly scene: Scene;
  readonly beliefs: Beliefs;
  readonly presence: Presence;
  #clock: number | undefined;

  constructor(known: Known) {
    this.experience = new Experience(known);
    this.scene = { known, events: new Events(), memories: new Memories(), now: 0, task: undefined, step: undefined };
    this.beliefs = new Beliefs(this.scene, (carton) => this.experience.massTrust(carton));
    this.presence = new Presence(this.scene);
  }

  /** Called before the world state takes the record in. */
  apply(record: LogRecord): void {
    const { scene } = this;
    this.#follow(record);
    this.presence.apply(record);
    this.beliefs.apply(record);
    this.experience.apply(record, scene);
    if (record.type === 'result') scene.task = undefined;
  }

  #follow(record: LogRecord): void {
    const { scene } = this;
    switch (record.type) {
      case 'run':
        // Another run has another clock.
        this.#clock = undefined;
        scene.task = undefined;
        scene.step = undefined;
        break;
      case 'observation':
        scene.now += Math.max(0, record.at - (this.#clock ?? record.at));
        this.#clock = record.at;
        break;
      case 'intent':
        scene.task = record;
        break;
      case 'proposal':
        scene.step = { proposal: record };
        break;
      case 'permit':
      case 'effect':
      case 'readback':
        if (scene.step) Object.assign(scene.step, { [record.type]: record });
        break;
    }
  }
}
