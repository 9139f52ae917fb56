// Moves and adds `cache_control` marks: never more than four, each with its own TTL.

import { isObject, listOf, objectOf, type Json } from '../base/json.ts';
import { sumOf } from '../base/lists.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { isThinking } from '../engine/digest.ts';
import { blocksIn, type Body } from './body.ts';

const MAX_BREAKPOINTS = 4;

/** Whatever carries a `cache_control`, and the message that it counts as being in. */
interface Mark {
  holder: Json;
  message: number;
}

const isMarked = (holder: unknown): holder is { cache_control: Json } =>
  isObject(holder) && isObject(holder.cache_control);

const canHoldMark = (block: Json): boolean => !isThinking(block) && block.text !== '';

export class Breakpoints {
  private readonly body: Body;
  /** Those in the messages, in order. A top-level one stands on the last block. */
  private marks: Mark[];
  private readonly fixed: number;

  constructor(body: Body) {
    const { json, messages } = body;
    this.body = body;
    this.fixed = [...listOf(json.tools), ...listOf(json.system)].filter(isMarked).length;
    this.marks = [];
    for (const [message, value] of messages.entries()) {
      for (const block of blocksIn(value)) {
        for (const holder of [...listOf(block.content), block])
          if (isMarked(holder)) this.marks.push({ holder, message });
      }
      if (isMarked(value)) this.marks.push({ holder: value, message });
    }
    if (isMarked(json)) this.marks.push({ holder: json, message: messages.length - 1 });
  }

  /** The TTL of the last breakpoint, if that caches this turn's input. */
  ttlOver(turn: number): Ttl | undefined {
    const last = this.marks.at(-1);
    if (!last || last.message < this.body.inputStarts[turn]!) return undefined;
    return objectOf(last.holder.cache_control)?.ttl === '1h' ? '1h' : '5m';
  }

  get hasSpare(): boolean {
    return this.fixed + this.marks.length < MAX_BREAKPOINTS || this.marks.length > 1;
  }

  /** Leaves this turn's input after the last breakpoint. */
  endBefore(turn: number): void {
    const start = this.body.inputStarts[turn]!;
    const moved = this.marks.filter(({ message }) => message >= start);
    const control = moved.at(-1)?.holder.cache_control;
    for (const mark of moved) this.remove(mark);
    if (control) this.place(start, control);
  }

  /** Puts the spare breakpoint just ahead of a message. With none spare, the earliest in the messages moves. */
  addBefore(message: number): void {
    const next = this.marks.find((mark) => mark.message >= message);
    if (!next || !this.hasSpare || this.marks.some((mark) => mark.message === message - 1)) return;
    // The TTL of the one after it keeps 1-hour breakpoints ahead of 5-minute ones.
    const control = next.holder.cache_control;
    if (this.fixed + this.marks.length >= MAX_BREAKPOINTS) this.remove(this.marks[0]!);
    // The entry that we are after may end in a system message. From just past it, the API looks back to it.
    const { messages } = this.body;
    const past = messages[message - 1]?.role === 'system' && blocksIn(messages[message]!).find(canHoldMark);
    if (past) this.mark(past, message, control);
    else this.place(message, control);
  }

  /** At most how many look-back positions lie between the start of a message and the last breakpoint. */
  distanceFrom(message: number): number {
    const span = this.body.messages.slice(message, (this.marks.at(-1)?.message ?? -1) + 1);
    return sumOf(span, ({ content }) => Math.max(1, listOf(content).length));
  }

  private remove(mark: Mark): void {
    delete mark.holder.cache_control;
    this.marks = this.marks.filter((other) => other !== mark);
  }

  /** Marks the last block before a message that can hold a mark. Some upstreams refuse one on a system message. */
  private place(before: number, control: unknown): void {
    for (let message = before - 1; message >= 0; message--) {
      const value = this.body.messages[message]!;
      if (value.role === 'system') continue;
      if (typeof value.content === 'string' && value.content !== '')
        value.content = [{ type: 'text', text: value.content }];
      const holder = blocksIn(value).findLast(canHoldMark);
      if (holder) return this.mark(holder, message, control);
    }
  }

  private mark(holder: Json, message: number, control: unknown): void {
    if (isMarked(holder)) return;
    holder.cache_control = control;
    this.marks = [...this.marks, { holder, message }].sort((a, b) => a.message - b.message);
  }
}
