import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import seedrandom from 'seedrandom';
import { parsePickList } from '../../adapters/files/pick-list.ts';
import { parseSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import { openBridge } from '../../src/app/open.ts';
import { checkOrders } from '../../src/runtime/orders/orders.ts';
import { runShift } from '../../src/runtime/orders/shift.ts';
import { loggedOrders } from '../../src/runtime/orders/unfinished.ts';
import { quickDisk } from '../log/support.ts';
import { OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';
import { atTick } from '../support/stages.ts';
import { faltering } from './support.ts';

const SEGMENT = '000000000000.jsonl';
const [LISTS, RUNS, LAST_ROUNDS] = [3, 12, 4];
const BAYS = [
  { id: 'bay-1', pose: [1, 4.5, 0], size: [1.1, 0.55] },
  { id: 'bay-2', pose: [1, 1, 0], size: [0.55, 0.55] },
  { id: 'bay-3', pose: [0.6, 2.75, 0], size: [0.55, 1.1] },
];
/** Each SKU is ordered to one bay only, so that where a carton is collected tells whether it was delivered. */
const BAY_OF = { '007': 'bay-1', X: 'bay-2' };
const CARTONS = Array.from({ length: 10 }, (_, at) => ({
  id: `C-${at + 1}`,
  sku: at % 2 === 0 ? '007' : 'X',
  pose: [4.1, 1 + 0.55 * at, 0],
  mass: 2,
}));
const SITE = {
  version: 1,
  name: 'store',
  bounds: [
    [0, 0],
    [4.5, 7],
  ],
  bays: BAYS,
  robots: [{ id: 'picker-1', pose: [2.6, 2, 0] }],
  policy: { people: { presence: 'none' } },
};

const bayAt = (place) =>
  BAYS.find(({ pose, size }) => [0, 1].every((axis) => Math.abs(place[axis] - pose[axis]) < size[axis] / 2))?.id;

/**
 * Three lists, worked in a seeded order of halts, collections, restarts and crashes. What was delivered is counted from
 * where the twin truly has each carton, and no result of a shift is believed.
 */
export class History {
  story = [];
  faults = [];
  #random;
  #options;
  #bridge;
  #lists;
  /** The cartons that have left, each with the bay in which it truly stood, and the record that says so. */
  #collected = [];

  constructor(seed) {
    this.#random = seedrandom(`history ${seed}`);
    // Those that a SKU would get first, and few enough of each SKU that the stock fills every line.
    const named = this.#shuffled(CARTONS.slice(0, 4));
    const skus = this.#shuffled(['007', '007', '007', 'X', 'X', 'X']);
    this.#lists = Array.from({ length: LISTS }, (_, at) => ({
      name: `list-${at}`,
      lines: [
        { carton: named[at].id, bay: this.#oneOf(BAYS).id },
        ...skus.slice(2 * at, 2 * at + this.#oneOf([1, 2])).map((sku) => ({ sku, bay: BAY_OF[sku] })),
      ],
    }));
    // One that is named begins in the smallest bay, where it is in the way of other lines.
    const cartons = CARTONS.map((carton) => (carton === named[0] ? { ...carton, pose: BAYS[1].pose } : carton));
    const logOptions = { disk: quickDisk, checkpointEveryMs: 1e9 };
    this.#options = { site: parseSite({ ...SITE, cartons }), log: scratchDir(), logOptions };
  }

  async live() {
    await this.#open();
    try {
      // A list can hold its cartons only once the log has it.
      for (const list of this.#lists) await this.#give(list, { signal: AbortSignal.abort('not yet') });
      for (let run = 0; run < RUNS; run += 1) await this.#eventfulRun();
      for (let round = 0; round < LAST_ROUNDS; round += 1) {
        for (const list of this.#lists) {
          await this.#restock();
          await this.#give(list, { retry: true, onFullBay: (_, cartons) => this.#collectOffered(cartons) });
        }
      }
      this.#judge();
    } finally {
      await this.#bridge.close();
    }
  }

  #oneOf(choices) {
    return choices[Math.floor(this.#random() * choices.length)];
  }

  #shuffled(items) {
    const keyed = items.map((item) => [this.#random(), item]);
    return keyed.sort(([a], [b]) => a - b).map(([, item]) => item);
  }

  async #open() {
    const bridge = await openBridge(this.#options);
    bridge.listen(({ type, carton, seq }) => {
      if (type === 'collected') this.#collected.push({ carton, bay: bayAt(bridge.truth().cartons[carton]), seq });
    });
    this.#bridge = bridge;
  }

  /** Where a carton was ordered to, by its name or else by its SKU. */
  #destinationOf(carton) {
    const line = this.#lists.flatMap(({ lines }) => lines).find((each) => each.carton === carton);
    return line?.bay ?? BAY_OF[CARTONS.find(({ id }) => id === carton).sku];
  }

  #standing() {
    return Object.entries(this.#bridge.truth().cartons).flatMap(([carton, place]) =>
      bayAt(place) ? [{ carton, bay: bayAt(place) }] : [],
    );
  }

  /** The same order in other words. */
  #written({ lines }) {
    const rows = this.#shuffled(lines).map(({ carton, sku, bay }) => [
      carton ? this.#oneOf([carton, carton.replace('C-', 'c'), `carton ${carton}`]) : '',
      sku ? this.#oneOf([sku, sku.toLowerCase().replace(/^0+/, '')]) : '',
      this.#oneOf([bay, bay.slice(4), bay.replace('-', ' ')]),
    ]);
    return Buffer.from(['carton,sku,bay', ...rows].join('\n'));
  }

  async #give(list, options) {
    const bridge = this.#bridge;
    const orders =
      list.shift !== undefined && this.#random() < 0.25
        ? await loggedOrders(bridge, list.shift)
        : await checkOrders(bridge, await parsePickList(this.#written(list), { name: list.name }), OPERATOR);
    const { shift, tasks, halted } = await runShift(bridge, orders, OPERATOR, options);
    list.shift ??= shift;
    list.isOpen = tasks.some(({ open }) => open);
    this.story.push(
      `${list.name}: ${tasks.map(({ carton, outcome }) => `${carton} ${outcome}`).join(', ')}; ${halted}`,
    );
  }

  async #collect(carton) {
    this.story.push(`collect ${carton}`);
    try {
      await this.#bridge.collect(carton, OPERATOR);
    } catch (error) {
      // The robot may have taken it up again, or not yet let go of it.
      if (!(error instanceof InputError)) throw error;
    }
  }

  async #collectOffered(cartons) {
    for (const { carton, bay } of this.#standing().filter((each) => cartons.includes(each.carton))) {
      if (bay !== this.#destinationOf(carton)) this.faults.push(`${carton} was offered for collection from ${bay}`);
      await this.#collect(carton);
    }
  }

  /** Whether or not it was offered. */
  async #collectAny() {
    const { carton } = this.#oneOf(this.#standing()) ?? {};
    if (carton) await this.#collect(carton);
  }

  /** A carton that was collected from the wrong bay comes back. */
  async #restock() {
    const { cartons } = this.#bridge.truth();
    for (const carton of CARTONS.filter(({ id }) => !cartons[id])) {
      const { bay } = this.#collected.findLast((each) => each.carton === carton.id);
      if (bay !== this.#destinationOf(carton.id)) await this.#bridge.stock(carton, OPERATOR);
    }
  }

  /** At any record or, as often, late in a place: then the carton is in its bay before the log says so. */
  #atSomeMoment(strike) {
    const bridge = this.#bridge;
    const moment = this.#oneOf(['record', 'record', 'record of a place', 'tick of a place']);
    const after = Math.floor(this.#random() * (moment === 'record' ? 120 : 6));
    if (moment === 'tick of a place') return atTick(bridge, 'place', 110 + 10 * after, ({ seq }) => strike(seq));
    let counted = 0;
    bridge.listen(({ type, terms, seq }) => {
      const counts = counted > 0 || moment === 'record' || (type === 'permit' && terms.action.type === 'place');
      if (counts && counted++ === after) strike(seq);
    });
  }

  async #eventfulRun() {
    const bridge = this.#bridge;
    const { log } = this.#options;
    const event = this.#oneOf(['stop', 'emergency', 'cancel', 'restart', 'crash', 'crash', 'collection']);
    const cancel = new AbortController();
    const checkpoint = readFileSync(join(log, 'checkpoint'));
    const strike = {
      emergency: () => bridge.emergencyStop(OPERATOR),
      cancel: () => cancel.abort('cancelled'),
      collection: () => this.#collectAny(),
    }[event];
    let [isArmed, struck, striking] = [true, undefined, undefined];
    this.#atSomeMoment((seq) => {
      if (!isArmed) return;
      struck = seq;
      this.story.push(`${event} after record ${seq}`);
      // A listener must not write to the log itself.
      striking = Promise.resolve().then(strike ?? (() => bridge.stop(event)));
    });
    // It never puts a load down where it is ordered to, so that the shift sets it aside.
    const clumsy = faltering(({ state, task }) => state.load && task.bay === this.#destinationOf(task.carton));
    const lists = this.#lists.filter(({ isOpen }) => isOpen || this.#random() < 0.2);
    await this.#give(this.#oneOf(lists) ?? this.#lists[0], {
      signal: cancel.signal,
      retry: this.#random() < 0.3,
      ...(this.#random() < 0.25 && { planner: clumsy }),
      ...(this.#random() < 0.5 && { onFullBay: (_, cartons) => this.#collectOffered(cartons) }),
    });
    isArmed = false;
    await striking;
    if (event === 'emergency') await bridge.reset(OPERATOR);
    if (event === 'restart' || event === 'crash') {
      await bridge.close();
      if (event === 'crash' && struck !== undefined) this.#cutAfter(struck, checkpoint);
      await this.#open();
    }
    for (let more = this.#oneOf([0, 1, 2]); more > 0; more -= 1) await this.#collectAny();
  }

  /** The twin is restored from the log, so what came after that record has never happened. */
  #cutAfter(seq, checkpoint) {
    const { log } = this.#options;
    const lines = readFileSync(join(log, SEGMENT), 'utf8').split(/(?<=\n)/);
    writeFileSync(join(log, SEGMENT), lines.slice(0, seq + 1).join(''));
    writeFileSync(join(log, 'checkpoint'), checkpoint);
    this.#collected = this.#collected.filter((each) => each.seq <= seq);
  }

  #judge() {
    const lines = this.#lists.flatMap((list) => list.lines);
    const nameOf = (id) =>
      lines.some(({ carton }) => carton === id) ? id : CARTONS.find((each) => each.id === id).sku;
    const left = this.#collected.filter(({ carton, bay }) => bay === this.#destinationOf(carton));
    const delivered = [...left, ...this.#standing()].map(({ carton, bay }) => `${nameOf(carton)} in ${bay}`).sort();
    const ordered = lines.map(({ carton, sku, bay }) => `${carton ?? sku} in ${bay}`).sort();
    if (String(delivered) !== String(ordered)) this.faults.push(`ordered ${ordered}, but delivered ${delivered}`);
    this.faults.push(...this.#bridge.truth().violations.map((violation) => JSON.stringify(violation)));
  }
}
