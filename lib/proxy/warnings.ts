// Why less was cut than might have been. Each reason is told once.

import { LRUCache } from 'lru-cache';
import { messageOf } from '../base/errors.ts';

const MAX_REMEMBERED = 1000;

export class Warnings {
  private readonly told = new LRUCache<string, true>({ max: MAX_REMEMBERED });
  private readonly waiting: string[] = [];

  add(warning: string): void {
    if (!this.told.has(warning)) this.waiting.push(warning);
    this.told.set(warning, true);
  }

  /** False if the ledger failed. That must not cost a request the pointers that already stand. */
  tryLedger(action: () => void): boolean {
    try {
      action();
      return true;
    } catch (error) {
      this.add(`the ledger cannot be used, so nothing new is cut until it can: ${messageOf(error)}`);
      return false;
    }
  }

  take(): string[] {
    return this.waiting.splice(0);
  }
}
