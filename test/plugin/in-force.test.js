import { sharesInForce } from '../../lib/plugin/helper/in-force.ts';
import { listingOf } from '../../lib/transcript/listings.ts';

const skills = (isInitial, ...names) => ({
  type: 'skill_listing',
  isInitial,
  content: names.map((name) => `- ${name}: A skill`).join('\n'),
});
const tools = (addedNames, removedNames = []) => ({ type: 'deferred_tools_delta', addedNames, removedNames });
const agents = (addedTypes, removedTypes = []) => ({
  type: 'agent_listing_delta',
  addedTypes,
  addedLines: addedTypes,
  removedTypes,
});
const environment = (...fields) => ({ type: 'environment', changes: fields.map((field) => ({ field })) });
const GONE = undefined;

test.each([
  [
    'a whole listing replaces all before it',
    [skills(true, 'a'), skills(false, 'b'), skills(true, 'c')],
    [GONE, GONE, 1],
  ],
  ['an addition replaces nothing', [skills(true, 'a'), skills(false, 'b')], [1, 1]],
  ['a new description replaces the old', [skills(true, 'a', 'b'), skills(false, 'b')], [0.5, 1]],
  ['a listing leaves those of other kinds', [tools(['a']), skills(true, 'a')], [1, 1]],
  ['a server that came and went leaves nothing', [tools(['a', 'b']), tools([], ['a', 'b'])], [GONE, GONE]],
  ['one that came back is told of once', [tools(['a']), tools([], ['a']), tools(['a'])], [GONE, GONE, 1]],
  ['a withdrawal holds as long as what it corrects', [agents(['a', 'b']), agents([], ['b'])], [0.5, 0]],
  ['of notices that name nothing, the last holds', [tools(['a']), tools([]), tools([])], [1, GONE, 1]],
  ['only the last model holds', [{ type: 'model' }, { type: 'model' }], [GONE, 1]],
  [
    'the environment holds, with the last change to each field',
    [environment(), environment('folder'), environment('shell'), environment('folder')],
    [1, GONE, 1, 1],
  ],
])('%s', (_, attachments, expected) => {
  const blocks = attachments.map((fields) => ({
    type: fields.type,
    listed: listingOf(fields)?.listed,
    fields,
  }));
  const shares = sharesInForce(blocks, ({ fields }) => fields);
  expect(blocks.map((block) => shares.get(block))).toEqual(expected);
});
