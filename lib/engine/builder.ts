import { appended } from '../base/lists.ts';
import type { Block, Call, Conversation, Turn } from './conversation.ts';

const newTurn = (model: string, previousAt: number): Turn => ({
  input: [],
  results: [],
  reply: [],
  prompted: false,
  sentAt: NaN,
  previousAt,
  model,
});

/** Builds a conversation from messages in the order in which the model saw them. */
export class ConversationBuilder {
  readonly conversation: Conversation;
  private readonly calls = new Map<string, Call>();
  private turn = newTurn('', NaN);

  constructor({ subagent, words, previous }: Pick<Conversation, 'subagent' | 'words' | 'previous'>) {
    this.conversation = { turns: [this.turn], results: [], subagent, words, previous };
  }

  addInput(blocks: readonly Block[], prompted: boolean): void {
    const { results, turns } = this.conversation;
    this.turn.prompted ||= prompted;
    for (const block of blocks) {
      this.turn.input = appended(this.turn.input, block);
      // A result without its call cannot be judged, so it is only so many bytes.
      const call = block.kind === 'output' && this.calls.get(block.callId);
      if (!call) continue;
      this.calls.delete(call.id);
      const result = { index: results.length, turn: turns.length - 1, call, output: block };
      results.push(result);
      this.turn.results = appended(this.turn.results, result);
    }
  }

  /** Closes the open turn with its reply. */
  addReply(blocks: Block[], sent: Partial<Pick<Turn, 'model' | 'sentAt' | 'previousAt' | 'request'>>): void {
    const { turn } = this;
    turn.reply = blocks;
    turn.model = sent.model ?? turn.model;
    turn.sentAt = sent.sentAt ?? NaN;
    turn.previousAt = sent.previousAt ?? NaN;
    turn.request = sent.request;
    for (const block of blocks) if (block.kind === 'call') this.calls.set(block.id, block);
    this.turn = newTurn(turn.model, turn.sentAt);
    this.conversation.turns.push(this.turn);
  }
}
