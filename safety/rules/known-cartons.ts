import type { Carton } from '../schema/site.ts';
import { remembered } from '../space/remembered.ts';

const byId = remembered((cartons: readonly Carton[]) => new Map(cartons.map((carton) => [carton.id, carton])));

export function cartonNamed(cartons: readonly Carton[], id: string): Carton | undefined {
  return byId(cartons).get(id);
}
