// Fills a sheet's rows from a transcript's requests and from each policy's simulation.

import { RULES } from '../../rules/index.ts';
import { sumOf } from '../base/lists.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import { contextTokens, usdOf, usdPerToken, writtenTokens, type Usage } from '../cost/usage.ts';
import { bytesOf, isBilled, type Block, type Conversation, type Request } from '../engine/conversation.ts';
import { POLICIES } from '../policy/index.ts';
import { Layout, type Lens } from '../policy/layout.ts';
import { baselineOf, throughLens } from './baseline.ts';
import { refetchUsd } from './refetch.ts';
import { cellOf, COLUMN, netColumn, thinkingColumn, WHOLE, WIDTH, type Sheet } from './sheet.ts';
import { simulate, type Simulation } from './simulate.ts';
import { spendOf } from './spend.ts';

const TTLS: readonly Ttl[] = ['5m', '1h'];
const RULE_INDEX = new Map(RULES.map(({ id }, index) => [id, index]));
/** The policy whose cuts the per-session view shows, and the one that is also billed without its anchor. */
const [VIEWED, ANCHORED] = ['prune-CB', 'auto'];

/** One conversation, and the row of each of its turns: -1 for none. */
interface Stage {
  layout: Layout;
  baseline: (Usage | undefined)[];
  rowOf: number[];
}

export class SheetWriter {
  readonly rows: Float64Array;
  readonly counts: number[] = [];
  readonly unpriced: Sheet['unpriced'] = [];
  readonly boundaries: Sheet['boundaries'] = [];
  readonly evidence: Sheet['evidence'] = [];
  private readonly lens: Lens;
  private readonly rowOf: Map<Request, number>;
  /** By policy, what it had removed from the last conversation. */
  private lastRemoved: Simulation['edits']['removed'][] = [];

  constructor(requests: readonly Request[], lens: Lens) {
    this.lens = lens;
    this.rows = new Float64Array(requests.length * WIDTH);
    this.rowOf = new Map(requests.map((request, row) => [request, row]));
  }

  /** A request that lies on no conversation: an abandoned branch, or a subagent known only from its progress. */
  addLoose(request: Request): void {
    const row = this.rowOf.get(request)!;
    this.bill(row, request, throughLens(request.usage, this.lens), (ttl) =>
      throughLens(request.usage, { ...this.lens, ttl }),
    );
  }

  addConversation(conversation: Conversation): void {
    if (!isBilled(conversation)) return;
    const { turns } = conversation;
    const rowOf = turns.map(({ request }) => (request && this.rowOf.get(request)) ?? -1);

    const layout = new Layout(conversation, this.lens);
    const baseline = baselineOf(layout, this.lens);
    const retimed = {
      '5m': baselineOf(layout, { ...this.lens, ttl: '5m' }),
      '1h': baselineOf(layout, { ...this.lens, ttl: '1h' }),
    };

    for (const [turn, spend] of spendOf(layout, baseline).entries()) {
      const row = rowOf[turn]!;
      if (!spend || row < 0) continue;
      const { request, input, reply } = turns[turn]!;
      this.bill(row, request!, baseline[turn]!, (ttl) => retimed[ttl][turn]!);
      this.add(row, COLUMN.prefixUsd, spend.prefixUsd);
      this.add(row, COLUMN.resultsUsd, spend.resultsUsd);
      this.add(row, COLUMN.missUsd, spend.missUsd);
      this.add(row, COLUMN.contentBytes, sumOf(input, bytesOf) + sumOf(reply, bytesOf));
      if (layout.turns[turn]!.binds) this.add(row, COLUMN.boundRequests, 1);
    }
    this.simulatePolicies({ layout, baseline, rowOf });
  }

  private add(row: number, column: number, amount: number): void {
    if (row >= 0) this.rows[row * WIDTH + column]! += amount;
  }

  private count(row: number, cell: number, amount: number): void {
    if (row >= 0) this.counts.push(row, cell, amount);
  }

  private bill(row: number, request: Request, main: Usage, retimed: (ttl: Ttl) => Usage): void {
    this.add(row, COLUMN.requests, 1);
    if (request.subagent) this.add(row, COLUMN.subagentRequests, 1);
    for (const usage of [main, ...request.extras.map((extra) => throughLens(extra, this.lens))]) {
      this.add(row, COLUMN.input, usage.input);
      this.add(row, COLUMN.cacheWrite, writtenTokens(usage));
      this.add(row, COLUMN.cacheRead, usage.read);
      this.add(row, COLUMN.output, usage.output);
      const { price } = this.lens.models.get(usage.model);
      if (!price) {
        this.unpriced.push([row, usage.model]);
        continue;
      }
      const usd = usdOf(price, usage);
      this.add(row, COLUMN.usd, usd);
      this.add(
        row,
        COLUMN.outputUsd,
        usage.output * usdPerToken(price, usage, 'output', contextTokens(usage)),
      );
      if (usage !== main) continue;
      const first = request.subagent ? COLUMN.subagent5m : COLUMN.main5m;
      for (const [index, ttl] of TTLS.entries())
        this.add(row, first + index, usd - usdOf(price, retimed(ttl)));
    }
  }

  private simulatePolicies(stage: Stage): void {
    const { layout, baseline, rowOf } = stage;
    const { turns, previous } = layout.conversation;
    const carriesResults =
      previous !== undefined && turns.some(({ request, reply }) => !request && reply.length > 0);
    this.lastRemoved = POLICIES.map(({ id, policy }, index) => {
      const inherited = carriesResults
        ? new Map(this.lastRemoved[index]?.map(({ result, rule }) => [result.output, rule]))
        : undefined;
      const simulation = simulate(layout, baseline, { policy, inherited });
      const { netUsd, thinkingUsd, droppedThinkingTokens, weighed, edits } = simulation;
      const cutWarm = id === ANCHORED && weighed.some(({ trade, made }) => made && !trade.cold);
      const headless = cutWarm
        ? simulate(layout, baseline, { policy, inherited, headless: true })
        : simulation;
      for (let turn = 0; turn < rowOf.length; turn++) {
        const row = rowOf[turn]!;
        this.add(row, netColumn(index), netUsd[turn]!);
        this.add(row, thinkingColumn(index), thinkingUsd[turn]!);
        if (id === ANCHORED) this.add(row, COLUMN.headlessUsd, headless.netUsd[turn]!);
        if (droppedThinkingTokens[turn]! > 0)
          this.count(row, cellOf(index, WHOLE, 'thinkingTokens'), droppedThinkingTokens[turn]!);
      }
      if (edits.removed.length > 0) this.countHarm(stage, index, simulation, inherited);
      if (id === VIEWED) this.addBoundaries(stage, simulation);
      return edits.removed;
    });
  }

  private addBoundaries({ rowOf }: Stage, { weighed }: Simulation): void {
    for (const { turn, trade, made } of weighed) {
      const { S, D, cold, turns: breakEvenTurns } = trade;
      // Neither the request that pays for the cut nor the open turn.
      const turnsFollowed = rowOf.length - turn - 2;
      if (rowOf[turn]! >= 0)
        this.boundaries.push([rowOf[turn]!, { S, D, breakEvenTurns, turnsFollowed, cold, made }]);
    }
  }

  private countHarm(
    { layout, baseline, rowOf }: Stage,
    policy: number,
    simulation: Simulation,
    inherited?: Map<Block, string>,
  ): void {
    const { removed, removedAt } = simulation.edits;
    const { turns, results, words } = layout.conversation;
    const ruleOf = new Int8Array(results.length);
    for (const { result, rule: id } of removed) {
      const rule = (ruleOf[result.index] = RULE_INDEX.get(id)!);
      if (inherited?.has(result.output)) continue;
      const turn = removedAt[result.index]!;
      const { model, beta } = layout.turns[turn]!;
      const worth = layout.netTokensOf(result) * beta * (turns.length - turn) * (model.price?.input ?? 0);
      this.count(rowOf[turn]!, cellOf(policy, rule, 'removed'), 1);
      this.count(rowOf[turn]!, cellOf(policy, rule, 'removedBytes'), result.output.bytes);
      this.count(rowOf[turn]!, cellOf(policy, rule, 'worth'), worth);
    }

    const fetched = new Uint8Array(results.length);
    const lastTouched = new Int32Array(WHOLE + 1).fill(-1);
    for (const need of layout.wordUses.needs(removedAt)) {
      const { turn } = need;
      const [row, rule, usage] = [rowOf[turn]!, ruleOf[need.result]!, baseline[turn]];
      if (!usage) continue;
      for (const who of [rule, WHOLE]) {
        if (lastTouched[who] !== turn) this.count(row, cellOf(policy, who, 'touched'), 1);
        lastTouched[who] = turn;
      }
      if (fetched[need.result]) continue;
      fetched[need.result] = 1;
      this.count(row, cellOf(policy, rule, 'needed'), 1);
      this.count(row, cellOf(policy, rule, 'refetchUsd'), refetchUsd(simulation, usage, need));
      const used = words?.texts?.get(need.word);
      if (used === undefined || row < 0) continue;
      const { call, output, turn: arrived } = results[need.result]!;
      this.evidence.push([
        row,
        {
          policy: POLICIES[policy]!.id,
          rule: RULES[rule]!.id,
          tool: call.tool,
          toolUseId: call.id,
          resultLine: output.origin,
          replyLine: turns[turn]!.reply[0]!.origin,
          turnsLater: turn - arrived,
          used,
        },
      ]);
    }
  }
}
