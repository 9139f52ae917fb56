import { appended, ensure } from '../base/lists.ts';
import type { Block, Call, Conversation, Turn } from './conversation.ts';

const newTurn = (model: string, previousAt: number): Turn => ({
  input: [],
  results: [],
  reply: [],
  prompted: false,
  sentAt: NaN,
  previousAt,
  model,
  request: undefined,
  cleared: undefined,
  compaction: undefined,
});

/** Builds a conversation from messages in the order in which the model saw them. */
export class ConversationBuilder {
  readonly conversation: Conversation;
  private readonly calls = new Map<string, Call>();
  private readonly resultsById = new Map<string, number>();
  private turn = newTurn('', NaN);
  /** The results that the client has not cleared, by call id, as far as `indexed`. */
  private readonly clearable = new Map<string, Block[]>();
  private indexed = 0;
  /** The first turn whose thinking the client still sends. */
  private thinkingFrom = 0;

  constructor(start: Pick<Conversation, 'subagent' | 'words' | 'previous' | 'compaction'>) {
    const { subagent, words, previous, compaction } = start;
    this.conversation = { turns: [this.turn], results: [], subagent, words, previous, compaction };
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
      const reuse = this.resultsById.get(call.id) ?? 0;
      this.resultsById.set(call.id, reuse + 1);
      const result = { index: results.length, turn: turns.length - 1, reuse, call, output: block };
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
    const ids = new Set<string>();
    for (const block of blocks) {
      if (block.kind !== 'call') continue;
      // Nothing tells the results of two parallel calls with one id apart, so neither is judged.
      if (ids.has(block.id)) this.calls.delete(block.id);
      else this.calls.set(block.id, block);
      ids.add(block.id);
    }
    this.turn = newTurn(turn.model, turn.sentAt);
    this.conversation.turns.push(this.turn);
  }

  /** The client's microcompaction: it sends these results no more. */
  clearResults(callIds: readonly string[]): void {
    const { results } = this.conversation;
    for (; this.indexed < results.length; this.indexed++) {
      const { call, output } = results[this.indexed]!;
      ensure(this.clearable, call.id, () => []).push(output);
    }
    for (const id of callIds) {
      for (const output of this.clearable.get(id) ?? []) (this.turn.cleared ??= []).push(output);
      this.clearable.delete(id);
    }
  }

  /** The client sends no earlier thinking from here on. */
  clearThinking(): void {
    const { turns } = this.conversation;
    for (; this.thinkingFrom < turns.length - 1; this.thinkingFrom++) {
      for (const block of turns[this.thinkingFrom]!.reply)
        if (block.kind === 'thinking') (this.turn.cleared ??= []).push(block);
    }
  }
}
