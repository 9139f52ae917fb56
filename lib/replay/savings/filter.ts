// Prices what the filter really kept out of each recorded request, against the same request with everything left in.

import { sumOf } from '../../base/lists.ts';
import { measure, type Measured } from '../../context/measure.ts';
import { withInput } from '../../context/prefixes.ts';
import { TTL_MS } from '../../cost/arithmetic.ts';
import { LOOK_BACK } from '../../cost/cache.ts';
import type { Models } from '../../cost/models.ts';
import { alphaOf, cachedTokens, contextTokens, usdPerToken, type Usage } from '../../cost/usage.ts';
import type { Conversation, Output, Request } from '../../engine/conversation.ts';
import type { FilterAction, FilterActions, Receipt } from '../../ledger/actions.ts';
import { claimsOn, type Claims } from '../../ledger/claims.ts';
import { netBytes, whatWasSent, type Sent } from '../../ledger/sent.ts';
import { missedTokens } from '../baseline.ts';
import { isClients } from '../rerun.ts';
import { addAmounts } from '../rows.ts';
import { lostThinkingBytes } from './lost-thinking.ts';
import { filterNetUsd, noFilterParts, onRoute, type FilterParts, type SavedOn } from './saved.ts';

/** What one request lacked, in its own model's tokens. */
interface Lacked {
  results: number;
  pointers: number;
  thinking: number;
  /** Deferred on this very request, and how much of that then stayed. */
  deferred: number;
  stayed: number;
}

const netOf = ({ results, thinking, pointers }: Lacked): number => results + thinking - pointers;

/** Whether a request missed most of the messages. The system prompt can stay warm through other sessions. */
const lostMessages = (
  { sizes: { prefixTokens } }: Measured,
  usage: Usage,
  previous: Usage | undefined,
): boolean =>
  previous !== undefined &&
  (usage.read === 0 ||
    missedTokens(usage, previous) > Math.max(0, cachedTokens(previous) - prefixTokens) / 2);

/** Each model has its own cache. After a move back to one, the turn whose entry is still there and within reach. */
function turnReturnedTo(measured: Measured, turn: number): number | undefined {
  if (!measured.terms[turn]!.modelChanged) return undefined;
  const { terms, conversation } = measured;
  const positions = measured.positions();
  for (let earlier = turn - 2; earlier >= 0; earlier--) {
    if (positions[withInput(turn)]! - positions[withInput(earlier)]! >= LOOK_BACK) break;
    if (terms[earlier]!.model !== terms[turn]!.model) continue;
    const idleMs = conversation.turns[turn]!.sentAt - conversation.turns[earlier]!.sentAt;
    return idleMs < TTL_MS[terms[earlier + 1]!.ttl] ? earlier : undefined;
  }
  return undefined;
}

/** What a request would have left in the cache with nothing cut or deferred. */
const cachedUnfiltered = (usage: Usage, lacked: Lacked): number =>
  cachedTokens(usage) + (lacked.deferred ? usage.input : 0) + netOf(lacked);

/** Takes one thread's windows, oldest first. */
export class FilterPricer {
  /** The ledger's lines about actions that a request here carried. */
  readonly joinedLines = new Set<number>();
  /** When the first request that lacked each result was billed. */
  readonly filteredFrom = new Map<Output, number>();
  /** The last request of the window before, and what one more warm request after it would have been spared. */
  private next: { after: Request; readUsd: number } | undefined;
  private readonly actions: FilterActions;
  private readonly models: Models;
  private readonly savedOn: SavedOn;

  constructor(actions: FilterActions, models: Models, savedOn: SavedOn) {
    this.actions = actions;
    this.models = models;
    this.savedOn = savedOn;
  }

  add(conversation: Conversation, session: string): void {
    const { actions, models, next } = this;
    if (actions.byRequest.size === 0) return;
    const { compaction, turns } = conversation;
    // The request that made a summary is in no transcript, but it read the whole conversation once more.
    if (next && compaction && isClients(compaction)) {
      const request = turns.find((turn) => turn.request)?.request ?? next.after;
      this.credit(request, { ...noFilterParts(), avoidedReadUsd: next.readUsd });
    }
    this.next = undefined;
    const claims = claimsOn(conversation, actions, { models, session });
    if ([...claims.routes.values()].includes('receipt'))
      this.price(measure(conversation, { models }), claims, whatWasSent(claims));
  }

  private credit(request: Request, parts: FilterParts): void {
    if (Object.values(parts).every((usd) => usd === 0)) return;
    const saved = this.savedOn(request);
    addAmounts((saved.filter ??= noFilterParts()), parts);
    onRoute(saved, 'filter').requestsUsd += filterNetUsd(parts);
  }

  private receiptsOf({ sized }: Claims, turn: number): Receipt[] {
    const receipts = this.actions.byRequest.get(sized[turn]?.request.requestId ?? '') ?? [];
    return [...new Map(receipts.map((receipt) => [receipt.action, receipt])).values()];
  }

  /** Whether a result that was deferred on this turn went out whole on the next one too. */
  private stayed(action: FilterAction, next: Sent | undefined): boolean {
    if (!next) return action.hadToStay;
    const { tool_use_id: id, sha256 } = action.first;
    return !(
      next.filtered && next.begun.some(({ entry }) => entry.tool_use_id === id && entry.sha256 === sha256)
    );
  }

  private lackedAt(
    claims: Claims,
    sent: Sent[],
    turn: number,
    bytesPerToken: number,
    thinkingBytes: number,
  ): Lacked {
    const { claimed, filtered } = sent[turn]!;
    const deferrals = this.receiptsOf(claims, turn).filter(({ entry }) => entry.event === 'defer');
    const tokensIn = (receipts: Receipt[]): number =>
      sumOf(receipts, ({ entry }) => entry.bytes ?? 0) / bytesPerToken;
    const tokens = (bytes: number): number => (filtered ? bytes / bytesPerToken : 0);
    return {
      results: tokens(claimed.resultBytes),
      pointers: tokens(claimed.pointerBytes),
      thinking: thinkingBytes / bytesPerToken,
      deferred: tokensIn(deferrals),
      stayed: tokensIn(deferrals.filter(({ action }) => this.stayed(action, sent[turn + 1]))),
    };
  }

  private join(claims: Claims, sent: Sent[], turn: number): void {
    const { model, request } = claims.sized[turn]!;
    for (const { action, entry } of this.receiptsOf(claims, turn)) {
      if (!model.price) (this.savedOn(request).unpricedLines ??= {})[`${action.line} ${model.id}`] = 1;
      if (entry.event === 'cut' || (entry.event === 'defer' && !this.stayed(action, sent[turn + 1])))
        onRoute(this.savedOn(request), 'filter').count++;
      this.joinedLines.add(action.line);
    }
    for (const { result } of sent[turn]!.filtered ? sent[turn]!.begun : [])
      if (result) this.filteredFrom.set(result.output, request.usage.at);
  }

  private price(measured: Measured, claims: Claims, sent: Sent[]): void {
    const thinkingBytes = lostThinkingBytes(measured, sent);
    for (const [turn, { begun, ended, filtered }] of sent.entries()) {
      const { request } = measured.conversation.turns[turn]!;
      if (!request) continue;
      this.next = undefined;
      this.join(claims, sent, turn);
      const { model, alpha: classAlpha, beta } = measured.terms[turn]!;
      if (!model.price) continue;

      const { usage } = request;
      const totals = noFilterParts();
      const usd = usdPerToken(model.price, usage, 'input', contextTokens(usage));
      const alpha = alphaOf(usage, classAlpha);
      const now = this.lackedAt(claims, sent, turn, model.bytesPerToken, thinkingBytes[turn]!);
      const returnedTo = turnReturnedTo(measured, turn);
      // The request whose cache entry this one would have read without the filter.
      const base = returnedTo ?? turn - 1;
      const before = claims.sized[base]?.request;
      const previous = before?.usage;
      const last =
        base >= 0 ? this.lackedAt(claims, sent, base, model.bytesPerToken, thinkingBytes[base]!) : undefined;
      const cut = filtered ? begun.find(({ entry }) => entry.event === 'cut')?.entry : undefined;
      const wasFiltered = sent[turn - 1]?.filtered ?? filtered;
      const stood = sent[turn - 1]?.claimed.count ?? 0;
      // Results came back, or pointers did, in text that was cached.
      const switched =
        before?.prunedTokens === undefined &&
        (wasFiltered ? (filtered ? ended.length : stood) > 0 : filtered && netBytes(sent[turn]!.claimed) > 0);

      // After a miss that was not our doing, everything would have been written again.
      const expired =
        returnedTo === undefined &&
        (cut?.cold === true || measured.terms[turn]!.cacheExpired || measured.terms[turn]!.modelChanged);
      const edited = switched || cut !== undefined || returnedTo !== undefined;
      const cold = edited
        ? expired || usage.read === 0
        : measured.terms[turn]!.modelChanged || lostMessages(measured, usage, previous);
      const rate = cold ? alpha : beta;
      totals[cold ? 'avoidedWriteUsd' : 'avoidedReadUsd'] += (now.results + now.thinking) * rate * usd;
      totals.thinkingUsd += now.thinking * rate * usd;
      this.next = { after: request, readUsd: (netOf(now) + now.deferred - now.stayed) * beta * usd };

      // What this request wrote that the unfiltered one would have read: new pointers, and whatever followed them.
      const newPointers =
        switched || returnedTo !== undefined ? 0 : Math.max(0, now.pointers - (last?.pointers ?? 0));
      totals.pointerUsd += ((now.pointers - newPointers) * rate + newPointers * alpha) * usd;
      if (!cold && previous && last && edited) {
        // On a move back, text cut since that entry was never in it: this is then a gain.
        const wasCached = cachedUnfiltered(previous, last);
        const standing = Math.min(cachedTokens(usage), wasCached - netOf(now)) - newPointers;
        totals[cut && !switched ? 'rewriteUsd' : 'switchUsd'] +=
          (returnedTo === undefined ? Math.max(0, standing - usage.read) : standing - usage.read) *
          (alpha - beta) *
          usd;
      } else if (!cold && previous && last?.deferred) {
        totals.wastedUsd +=
          (Math.max(0, previous.input - last.deferred) + last.stayed) * (alpha - beta) * usd;
      }
      if (now.deferred) {
        totals.avoidedWriteUsd += (now.deferred - now.stayed) * (alpha - 1) * usd;
        // The rest of the batch is spared its write for now, and pays for it on the next request.
        totals.wastedUsd -= (Math.max(0, usage.input - now.deferred) + now.stayed) * (alpha - 1) * usd;
      }
      this.credit(request, totals);
    }
  }
}
