import { z } from 'zod';
import { pointSchema, poseSchema } from '../../safety/schema/basics.ts';

export const taskFields = {
  verb: z.enum(['go', 'inspect', 'count']).optional().describe('Absent if the task is to move the carton to the bay'),
  carton: z.string().optional(),
  bay: z.string().optional().describe('Or a location'),
  rack: z.string().optional(),
  place: z.string().optional().describe("One of the site's named places"),
  pose: z.union([poseSchema, pointSchema]).optional().describe('Where to go, with or without a heading'),
};

export type Task = z.infer<z.ZodObject<typeof taskFields>>;

export interface Move {
  verb?: undefined;
  carton: string;
  bay: string;
}

export function isMove<T extends Task>(task: T): task is T & Move {
  return task.verb === undefined && task.carton !== undefined && task.bay !== undefined;
}

/** The task alone, from a record or a job that holds it. */
export function taskOf({ verb, carton, bay, rack, place, pose }: Task): Task {
  return Object.fromEntries(
    Object.entries({ verb, carton, bay, rack, place, pose }).filter(([, each]) => each !== undefined),
  );
}

const FORMS = new Set(['carton bay', 'go bay', 'go place', 'go pose', 'inspect carton', 'inspect bay', 'count rack']);

export const TASK_FORMS =
  'a task has a carton and a bay, or a verb: go with a bay, a place or a pose, inspect with a carton or a bay, or count with a rack';

/** The verb is never inferred, so that a move which lacks its bay cannot pass for a lesser task. */
export function isWholeTask(task: Task): boolean {
  const form = Object.keys(taskOf(task)).map((key) => (key === 'verb' ? task.verb : key));
  return FORMS.has(form.join(' '));
}

export const taskSchema = z.object(taskFields).refine(isWholeTask, TASK_FORMS);

export const discrepancySchema = z.object({
  location: z.string(),
  expected: z.string().nullable().describe('The carton that the books put there'),
  found: z.string().nullable().describe('The one that the camera saw there'),
});
export type Discrepancy = z.infer<typeof discrepancySchema>;
