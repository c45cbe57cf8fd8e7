import { describe, expect, it } from 'vitest';
import { InputError } from '../../adapters/input-error.ts';
import { parseIntent, taskIn } from '../../src/planning/intent.ts';

const names = {
  cartons: [
    { id: 'C-104', sku: '399573' },
    { id: 'C-21', sku: '77' },
    { id: 'C-1040', sku: '77' },
    { id: 'ready to ship' },
    { id: 'A-7' },
    { id: 'B-7' },
  ],
  bays: [{ id: 'bay-4' }, { id: 'bay-14' }, { id: 'Dock A' }],
};

describe('intents as people type them', () => {
  it.each([
    'move C-104 to bay 4',
    'Move carton c-104 to Bay four',
    '  MOVE   C104 TO BAY-4. ',
    'please bring the box C 104 to the fourth bay, thanks!',
    'could you take C–104 over to bay #04?',
    'pick up C-104 and put it in bay number 4',
    'move "C-104" into \'bay-4\'',
    'C-104 -> 4',
    'I need c104 in bay 4',
    "we'd like you to bring C-104 to bay 4",
    'c_104 to 4th bay',
    'move carton 104 to bay4',
    'move C -104 to bay -4',
    'move carton one oh four to bay four',
    'move C one hundred and four to bay 4',
    'deliver SKU 399573 to bay 4',
    'move Ｃ-１０４ to bay\u00a04',
  ])('%s', (text) => {
    expect(parseIntent(text, names)).toEqual({ carton: 'C-104', bay: 'bay-4' });
  });

  it('tells apart ids that only begin alike, and reads ids that hold a linking word', () => {
    expect(parseIntent('move C-1040 to bay fourteen', names)).toEqual({ carton: 'C-1040', bay: 'bay-14' });
    expect(parseIntent('move c twenty-one to dock a', names)).toEqual({ carton: 'C-21', bay: 'Dock A' });
    expect(parseIntent('move ready to ship to bay 4', names)).toEqual({ carton: 'ready to ship', bay: 'bay-4' });
  });

  it.each([
    ['move C-140 to bay 4', /no carton "C-140".*Did you mean "C-1040"/],
    ['move C-104 to bay 5', /no bay "bay 5".*Did you mean "bay-4"/],
    ['move 7 to bay 4', /could mean A-7 or B-7/],
    ['move sku 77 to bay 4', /could mean C-21 or C-1040/],
    ['move D-104 to bay 4', /no carton "D-104"/],
    ['move C-104 to bay 1.4', /no bay/],
    ["don't move C-104 to bay 4", /Cannot understand/],
    ['never move C-104 to bay 4', /Cannot understand/],
    ['move C-104 and C-21 to bay 4', /no carton/],
    ['move C-104 to bay 4 or bay 14', /no bay/],
    ['is C-104 in bay 4?', /Cannot understand/],
    ['move C-104', /Cannot understand.*as in "move C-104 to bay-4"/],
    ['', /Cannot understand/],
    ['move '.repeat(200), /500 characters/],
  ])('refuses %s', (text, message) => {
    expect(() => parseIntent(text, names)).toThrow(InputError);
    expect(() => parseIntent(text, names)).toThrow(message);
  });
});

describe('tasks that move no carton', () => {
  const site = { ...names, places: [{ id: 'charger-2' }, { id: 'door 4' }, { id: '3-4' }] };

  it.each([
    ['go to bay 4', { verb: 'go', bay: 'bay-4' }],
    ['Please drive back to the fourth bay.', { verb: 'go', bay: 'bay-4' }],
    ['move to dock a', { verb: 'go', bay: 'Dock A' }],
    ['go to Charger two', { verb: 'go', place: 'charger-2' }],
    ['go to 5.5, -2', { verb: 'go', pose: [5.5, -2] }],
    ['go to 5 2 1.5', { verb: 'go', pose: [5, 2, 1.5] }],
    ['go to [3, 4]', { verb: 'go', pose: [3, 4] }],
    ['go to pose (3,4,-1)', { verb: 'go', pose: [3, 4, -1] }],
    ['go to (3, 4) facing 90°', { verb: 'go', pose: [3, 4, expect.closeTo(Math.PI / 2)] }],
    ['inspect c104', { verb: 'inspect', carton: 'C-104' }],
    ['go and look at bay 14, please', { verb: 'inspect', bay: 'bay-14' }],
  ])('%s', (text, task) => expect(parseIntent(text, site)).toEqual(task));

  it.each([
    ['go to bay 2', 'There is no bay "bay 2"'],
    ['go to 4', 'the place door 4 or the bay bay-4'],
    ['go to 3, 4', 'Put a pose in brackets'],
    ['go to 5, 2, 90', 'write "90°"'],
    ['go to 5,5 2', 'There is no place'],
    ['go to C-104', 'say "inspect C-104"'],
    ['go to bay 4 and pick up C-104', 'There is no bay'],
    ["don't go to bay 4", 'Cannot understand'],
    ['inspect 7', 'could mean'],
  ])('refuses %s', (text, cause) => expect(() => parseIntent(text, site)).toThrow(cause));

  it.each([
    { carton: 'C-104' },
    { carton: 'C-104', bay: undefined },
    { bay: '4' },
    { verb: 'go', bay: '4', pose: [1, 1] },
  ])('takes %j for no task', (task) => expect(() => taskIn(task, site)).toThrow('a task has a carton and a bay'));
});

describe('a move from a bay', () => {
  const placed = {
    cartons: [
      { id: 'C-1', pose: [0, 0, 0] },
      { id: 'C-2', pose: [9, 0, 0] },
    ],
    bays: [3, 4].map((id) => ({ id: `bay-${id}`, pose: [3 * (id - 3), 0, 0], size: [1, 1] })),
  };

  it.each(['move C-1 from bay 3 to bay 4', 'take the carton from bay 3 to bay 4'])('%s', (text) => {
    expect(parseIntent(text, placed)).toEqual({ carton: 'C-1', bay: 'bay-4' });
  });

  it.each([
    ['move C-2 from bay 3 to bay 4', 'bay-3 holds C-1, not C-2'],
    ['move C-2 from bay 4 to bay 3', 'bay-4 holds no carton, so C-2 is not there'],
    ['move C-1 from bay 9 to bay 4', 'There is no bay "bay 9"'],
    ["I don't need C-1 in bay 4", 'Cannot understand'],
  ])('%s names its cause', (text, cause) => {
    expect(() => parseIntent(text, placed)).toThrow(cause);
  });
});
