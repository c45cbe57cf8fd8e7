import { setImmediate } from 'node:timers/promises';
import { Picker } from './picker.ts';
import type { ShiftResult } from './results.ts';
import type { ShiftBook } from './shift-book.ts';
import type { Crew } from './shift-tasks.ts';

export const GAVE_WAY = 'it gave way to other work';

/** Gives each pick a turn, and gives back those that are still open. */
async function pass(picker: Picker, book: ShiftBook, waiting: readonly number[]): Promise<number[]> {
  for (const index of waiting) {
    // Lines that are put off wait for nothing, and thousands of them must not keep a stop from being heard.
    await setImmediate();
    await picker.clearDeck();
    if (book.isOpen(index) && book.hooks.givesWay?.()) picker.stranded ??= GAVE_WAY;
    if (picker.halted) break;
    if (book.isOpen(index)) await picker.turn(index);
  }
  return waiting.filter((index) => book.isOpen(index));
}

/** One run of a shift by one robot: from its start or its resumption, until its last line or a halt. */
export async function workAlone(crew: Crew, book: ShiftBook): Promise<Omit<ShiftResult, 'resumed' | 'time'>> {
  const picker = new Picker(crew, book);
  let waiting = book.open;
  for (let mayGoOn = true; mayGoOn && waiting.length > 0 && !picker.halted; ) {
    const collection = picker.room.watch();
    try {
      const [open, putOff] = [waiting.length, book.putOffOnce.size];
      waiting = await pass(picker, book, waiting);
      // Room may have been made since a line was put off.
      const hasChanged = waiting.length < open || book.putOffOnce.size > putOff;
      const bays = new Set(waiting.map((index) => book.picks[index]?.bay as string));
      mayGoOn = hasChanged || (!picker.halted && (await collection.awaitFor([...bays])));
    } finally {
      collection.forget();
    }
  }
  const isCutShort = waiting.length > 0 || picker.stranded || crew.bridge.journal.log.fault;
  return book.close(waiting, isCutShort ? picker.halted : undefined);
}
