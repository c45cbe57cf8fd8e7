// The draft and its history. They stand outside the components, so that they outlast a look at the live map.
import { batch, computed, effect, signal } from '@preact/signals';
import type { Point } from '../../../safety/schema/basics.ts';
import { BOUNDS, type DraftCheck, type SiteDraft } from '../../server/contract.ts';
import { messageOf } from '../link/commands.ts';
import { call } from '../link/connection.ts';
import { saveFile } from '../panels/parts.tsx';
import { type Chosen, drawn, type List, movedTo, type Shape, shapeAt, snapped, withShape } from './shapes.ts';

export type Tool = 'choose' | 'move' | List;

const history = signal<{ drafts: readonly SiteDraft[]; at: number }>({ drafts: [], at: -1 });
const saved = signal<SiteDraft>();
export const draft = computed(() => history.value.drafts[history.value.at]);
export const isUnsaved = computed(() => draft.value !== saved.value);
export const tool = signal<Tool>('choose');
/** Of what is being drawn. */
export const corners = signal<readonly Point[]>([]);
export const pointer = signal<Point>();
export const chosen = signal<Chosen>();
export const chosenShape = computed(() => chosen.value && draft.value?.[chosen.value.list][chosen.value.index]?.value);
export const problem = signal<string>();
/** The latest answer of the server, which may be about an earlier draft. */
export const checked = signal<{ draft: SiteDraft; check?: DraftCheck; error?: string }>();

function commit(next: SiteDraft): void {
  const { drafts, at } = history.value;
  problem.value = undefined;
  history.value = { drafts: [...drafts.slice(0, at + 1), next], at: at + 1 };
}

export const canGo = (by: 1 | -1): boolean => history.value.drafts[history.value.at + by] !== undefined;

/** Undoes or redoes. */
export function go(by: 1 | -1): void {
  batch(() => {
    if (by < 0 && corners.value.length > 0) corners.value = corners.value.slice(0, -1);
    else if (canGo(by)) {
      const before = draft.value;
      history.value = { ...history.value, at: history.value.at + by };
      const list = chosen.value?.list;
      if (list && draft.value?.[list].length !== before?.[list].length) chosen.value = undefined;
    }
  });
}

async function reporting(work: () => Promise<void>): Promise<void> {
  await work().catch((error: unknown) => {
    problem.value = messageOf(error);
  });
}

/** Reads the site file. The draft before it is an undo away. */
export function begin(): Promise<void> {
  return reporting(async () => {
    const read = await call('siteDraft');
    batch(() => {
      commit(read);
      saved.value = read;
      chosen.value = undefined;
    });
  });
}

export function change(shape: Shape | undefined): void {
  batch(() => {
    if (draft.value && chosen.value) commit(withShape(draft.value, chosen.value, shape));
    if (!shape) chosen.value = undefined;
  });
}

export function take(next: Tool): void {
  tool.value = next;
  corners.value = [];
}

export function add(list: List, shape: Shape): void {
  batch(() => {
    chosen.value = { list, index: draft.value?.[list].length ?? 0 };
    change(shape);
    take('choose');
  });
}

export function finish(): void {
  const list = tool.value;
  const shape = draft.value && list !== 'choose' && list !== 'move' && drawn(draft.value, list, corners.value);
  if (shape) add(list, shape);
  else corners.value = corners.value.slice(0, 1);
}

export function tap(at: Point): void {
  const point = snapped(at);
  if (tool.value === 'choose') chosen.value = draft.value && shapeAt(draft.value, at);
  else if (tool.value === 'move') {
    if (chosenShape.value) change(movedTo(chosenShape.value, point));
    take('choose');
  } else if (corners.value.some((corner) => String(corner) === String(point))) finish();
  else {
    corners.value = [...corners.value, point];
    if (tool.value !== 'zones' && corners.value.length === 2) finish();
  }
}

export function stockFrom(file: File): Promise<void> {
  if (file.size > BOUNDS.listBytes) {
    problem.value = `${file.name} is larger than ${BOUNDS.listBytes / 1024 / 1024} MB. Name it as "inventory" in the site file.`;
    return Promise.resolve();
  }
  return reporting(async () => {
    const body = new Uint8Array(await file.arrayBuffer());
    const stock = await call('uploadStock', { body, query: { name: file.name } });
    if (draft.value) commit({ ...draft.value, stock });
  });
}

export function save(): void {
  const { draft: of, check } = checked.value ?? {};
  if (!check || of !== draft.value) return;
  saveFile(check.name, check.text);
  saved.value = of;
}

let isChecking = false;

/** One at a time, and then the latest draft, so that a slow lint builds no queue. */
export async function check(): Promise<void> {
  const body = draft.peek();
  if (isChecking || !body) return;
  isChecking = true;
  checked.value = await call('checkSiteDraft', { body }).then(
    (answer) => ({ draft: body, check: answer }),
    (error: unknown) => ({ draft: body, error: messageOf(error) }),
  );
  isChecking = false;
  if (draft.peek() !== body) await check();
}

effect(() => {
  if (draft.value) void check();
});

addEventListener('beforeunload', (event) => {
  if (isUnsaved.value) event.preventDefault();
});
