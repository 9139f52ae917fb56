// Invented sessions in the shape that the client gives them when a plugin supplies a compaction.
import { LOG_OPENING } from '../../lib/engine/pointer.ts';
import { assistant, boundary, call, record, result, usage, user } from '../support/records.js';

export const LOG = `${LOG_OPENING} What happened so far.`;

/** Records in a chain, each stamped a second after the one before. */
export class Session {
  records = [];
  leaf = null;
  seconds = 0;
  contextTokens = 1000;

  add(fields) {
    const timestamp = new Date(Date.UTC(2026, 11, 1, 9, 0, ++this.seconds)).toISOString();
    return this.write({ ...fields, timestamp });
  }

  write(added) {
    this.records.push(added);
    this.leaf = added.uuid;
    return this;
  }

  billed(id) {
    return { id, usage: usage((this.contextTokens += 1000)) };
  }

  say = (uuid, content) => this.add(user(uuid, this.leaf, content));
  answer = (uuid, text = uuid) =>
    this.add(assistant(uuid, this.leaf, { ...this.billed(uuid), content: [{ type: 'text', text }] }));
  attach = (uuid, type) =>
    this.add(record('attachment', uuid, this.leaf, { attachment: { type, text: uuid } }));
  hook = (uuid, content) => this.add(user(uuid, this.leaf, content, { rowSource: 'hook' }));

  /** One response with a call for each id, and their results, whose uuids have an `r` in front. */
  use(ids, output = (id) => `output of ${id}`) {
    const billed = this.billed(ids[0]);
    for (const id of ids) this.add(call(id, this.leaf, billed));
    for (const id of ids) this.add(result(id, output(id), { sourceToolAssistantUUID: id }));
    return this;
  }

  compact = (uuid) => this.add(boundary(uuid, this.leaf, { trigger: 'auto' }));

  /** Each copy's uuid has one more `'`. A result stays hung on the original of its call. */
  copy(...uuids) {
    for (const uuid of uuids) {
      const copy = structuredClone(this.records.find((other) => other.uuid === uuid));
      if (copy.message?.usage) copy.message.usage = { input_tokens: 0, output_tokens: 0, iterations: [] };
      const isResult = copy.message?.content[0].type === 'tool_result';
      this.write({
        ...copy,
        uuid: `${uuid}'`,
        copyOf: uuid,
        parentUuid: isResult ? copy.parentUuid : this.leaf,
      });
    }
    return this;
  }
}

/** Folded at the prompt `w`, and again in mid-turn. */
export const foldedTwice = () =>
  new Session()
    .say('u')
    .attach('env', 'environment')
    .use(['a'])
    .answer('x')
    .say('v')
    .use(['b', 'c'])
    .answer('y')
    .say('w')
    .compact('k1')
    .copy('u', 'env')
    .hook('log1', LOG)
    .copy('v', 'b', 'c', 'rb', 'rc', 'y', 'w')
    .use(['d'])
    .use(['e'])
    .compact('k2')
    .copy("u'", "env'")
    .hook('log2', LOG)
    .copy("y'", "w'", 'd', 'rd', 'e', 're')
    .hook('on', 'Carry on.')
    .answer('z');

/** Another plugin keeps every record, and rewrites the first result. */
export function editedInPlace() {
  const session = new Session().say('u').use(['a']).use(['b']).compact('k').copy('u', 'a');
  session.add({ ...result('a', '[cut]', { rowSource: 'hook' }), uuid: 'cut', parentUuid: "a'" });
  return session.copy('b', 'rb').answer('z');
}
