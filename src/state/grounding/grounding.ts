import type { LogRecord } from '../../log/records/record.ts';
import { Experience, type SavedExperience } from '../experience/experience.ts';
import { isProposed, type Step, type Steps } from '../steps.ts';
import { Beliefs, type SavedBeliefs } from './beliefs.ts';
import { Events, type SavedEvents } from './events.ts';
import { Memories, type SavedMemories } from './memory.ts';
import { Presence, type SavedPresence } from './presence.ts';
import type { Known, Scene } from './scene.ts';

export interface SavedGrounding {
  experience: SavedExperience;
  beliefs: SavedBeliefs;
  presence: SavedPresence;
  events: SavedEvents;
  memories: SavedMemories;
  clock: number | undefined;
  now: number;
  task: Scene['task'];
  step: Scene['step'];
}

/** All that the picker has learned. Like the rest of the world state, it is a function of the log alone. */
export class Grounding {
  readonly experience: Experience;
  readonly scene: Scene;
  readonly beliefs: Beliefs;
  readonly presence: Presence;
  /** What the other robots of a fleet have learned. */
  readonly peers: () => Grounding[];
  #clock: number | undefined;

  constructor(known: Known, peers: () => Grounding[] = () => []) {
    this.peers = peers;
    this.experience = new Experience(known);
    this.scene = { known, events: new Events(), memories: new Memories(), now: 0, task: undefined, step: undefined };
    this.beliefs = new Beliefs(this.scene, (carton) => this.experience.massTrust(carton));
    this.presence = new Presence(this.scene);
  }

  /** Called before the world state takes the record in. `step` is the one that it was added to. */
  apply(record: LogRecord, step: Step | undefined): void {
    const { scene } = this;
    this.#follow(record, step);
    this.presence.apply(record);
    this.beliefs.apply(record);
    this.experience.apply(record, scene);
    if (record.type === 'result') scene.task = undefined;
  }

  save(): SavedGrounding {
    return {
      experience: this.experience.save(),
      beliefs: this.beliefs.save(),
      presence: this.presence.save(),
      events: this.scene.events.save(),
      memories: this.scene.memories.save(),
      clock: this.#clock,
      now: this.scene.now,
      task: this.scene.task,
      step: this.scene.step,
    };
  }

  resume(saved: SavedGrounding, steps: Steps): void {
    this.experience.resume(saved.experience);
    this.beliefs.resume(saved.beliefs);
    this.presence.resume(saved.presence);
    this.scene.events.resume(saved.events);
    this.scene.memories.resume(saved.memories);
    this.#clock = saved.clock;
    this.scene.now = saved.now;
    this.scene.task = saved.task;
    // An open step must be the assembler's own object, or it would miss the records that are yet to come.
    const open = steps.get(saved.step?.id);
    this.scene.step = isProposed(open) ? open : saved.step;
  }

  #follow(record: LogRecord, step: Step | undefined): void {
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
        scene.step = isProposed(step) ? step : undefined;
        break;
      case 'readback':
        // A later look is part of no step, and yet shows what came of the last one.
        if (!step && scene.step) scene.step = { ...scene.step, readback: record };
        break;
    }
  }
}
