// What each tool's results hold of a context, and what they have cost. A request touches only the tools that it adds to.

import { ensure, sumOf } from '../base/lists.ts';

interface Account {
  /** In units of `tokensPerUnit`, so that one multiplication shrinks all accounts. */
  units: number;
  usd: number;
  /** The running price up to which `usd` is settled. */
  settledAt: number;
}

/** Keeps a context that shrinks to nothing from dividing by zero. */
const MIN_TOKENS_PER_UNIT = 1e-6;

export class ToolShares {
  private readonly accounts = new Map<string, Account>();
  private tokensPerUnit = 1;
  /** What a unit has cost that was there from the start. */
  private runningUsd = 0;
  private arrived: { tool: string; tokens: number }[] = [];

  add(tool: string, tokens: number): void {
    this.arrived.push({ tool, tokens });
  }

  remove(tool: string, tokens: number): void {
    const account = this.settled(tool);
    account.units = Math.max(0, account.units - tokens / this.tokensPerUnit);
  }

  scale(times: number): void {
    this.tokensPerUnit = Math.max(MIN_TOKENS_PER_UNIT, this.tokensPerUnit * times);
  }

  /** Ends a request, given its price for a token that it took over and for one that it added. */
  charge(oldUsd: number, addedUsd: number): void {
    this.runningUsd += oldUsd * this.tokensPerUnit;
    for (const { tool, tokens } of this.arrived) {
      const account = this.settled(tool);
      account.units += tokens / this.tokensPerUnit;
      account.usd += tokens * addedUsd;
    }
    this.arrived = [];
  }

  /** Each tool's share of what was charged since this was last called. */
  takeUsdShares(): [tool: string, share: number][] {
    const shares = this.shares((tool) => this.settled(tool).usd);
    for (const account of this.accounts.values()) account.usd = 0;
    return shares;
  }

  tokenShares(): [tool: string, share: number][] {
    return this.shares((tool) => this.settled(tool).units);
  }

  private shares(amountOf: (tool: string) => number): [string, number][] {
    const whole = sumOf(this.accounts.keys(), amountOf);
    return [...this.accounts.keys()].flatMap((tool): [string, number][] =>
      amountOf(tool) > 0 ? [[tool, amountOf(tool) / whole]] : [],
    );
  }

  private settled(tool: string): Account {
    const account = ensure(this.accounts, tool, () => ({ units: 0, usd: 0, settledAt: 0 }));
    account.usd += account.units * (this.runningUsd - account.settledAt);
    account.settledAt = this.runningUsd;
    return account;
  }
}
