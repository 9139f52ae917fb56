// The edits for one request: those that the ledger holds, and those of the policy's that are safe.

import type { EditedContext } from '../context/edited.ts';
import { measure } from '../context/measure.ts';
import { knownOf } from '../context/view.ts';
import type { Ttl } from '../cost/arithmetic.ts';
import type { Models } from '../cost/models.ts';
import { NEVER, type Result } from '../engine/conversation.ts';
import type { Entry, Identity } from '../ledger/entry.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { CutEntry } from '../policy/index.ts';
import { NO_EDITS } from '../policy/policy.ts';
import type { Body } from './body.ts';
import type { Breakpoints } from './breakpoints.ts';
import { contextAfter, newEntries, type History } from './history.ts';
import { lastSeenTurn, type LastRequest } from './last-request.ts';
import type { Transcripts } from './transcripts.ts';
import type { Warnings } from './warnings.ts';

export interface PlanOptions {
  ledger: Ledger;
  models: Models;
  policy: CutEntry;
  transcripts: Pick<Transcripts, 'isKept' | 'lacking'>;
  warnings: Warnings;
}

/** One request, and what is known about it. */
interface Incoming {
  body: Body;
  identity: Identity;
  now: number;
  recent: LastRequest | undefined;
  breakpoints: Breakpoints;
  ttl: Ttl | undefined;
  /** When the conversation's last request went out; NaN if unknown. */
  previousAt: number;
  history: History;
}

interface Plan {
  context: EditedContext;
  /** What the ledger must hold before the plan takes effect. */
  decided: Entry[];
}

export class Plans {
  private readonly options: PlanOptions;

  constructor(options: PlanOptions) {
    this.options = options;
  }

  /** The policy's plan, less whatever the model has not seen or `recover` could not bring back. */
  recoverable(incoming: Incoming, mayDecide: boolean): Plan {
    const { identity, body, history } = incoming;
    const withheld = this.unseen(incoming);
    for (;;) {
      const plan = this.plan(incoming, withheld, mayDecide);
      const newlyCut = plan.context.cuts.flatMap(({ result }) =>
        history.pointers.has(result) ? [] : result,
      );
      if (newlyCut.length === 0 && !plan.decided.some(({ event }) => event === 'defer')) return plan;
      const isKept = this.options.transcripts.isKept(identity);
      const lacking = isKept
        ? this.options.transcripts.lacking(identity, newlyCut)
        : body.conversation.results;
      if (lacking.length === 0) return plan;
      this.options.warnings.add(
        `results of session ${identity.session} stay whole where its transcript cannot be found or does not hold them, ` +
          'because winnow recover could not bring them back; check that the client saves sessions under the same CLAUDE_CONFIG_DIR',
      );
      if (!isKept) return this.plan(incoming, lacking, false);
      withheld.push(...lacking);
    }
  }

  /** Only what the ledger already holds. */
  fromLedger(incoming: Incoming): Plan {
    return { ...this.plan(incoming, incoming.body.conversation.results, false), decided: [] };
  }

  private plan(incoming: Incoming, withheld: readonly Result[], mayDecide: boolean): Plan {
    const { now, recent, ttl, breakpoints, body, previousAt, history } = incoming;
    const { models, policy } = this.options;
    const turn = body.conversation.turns.length - 1;
    const onWire = { ttl, previousTtl: recent?.ttl ?? ttl, previousModel: recent?.model };
    const measured = measure(
      body.conversation,
      { models },
      { sentAt: now, previousAt, atPrompt: false, onWire, withheld },
    );
    const lastSpare = recent?.turn === turn - 1 && breakpoints.hasSpare ? recent.spareBreakpoint : NEVER;
    const context = contextAfter(history, measured, lastSpare);

    const decides = mayDecide && ttl !== undefined;
    const wanted = decides ? policy.policy(knownOf(context)) : NO_EDITS;
    // A retry has to look like the try before it.
    const edits = {
      ...wanted,
      ...(history.retried.size > 0 && { defer: [...history.retried.keys()] }),
      ...(decides && recent?.turn === turn && !wanted.cut && { spareBreakpoint: recent.spareBreakpoint }),
    };
    return { context, decided: newEntries(history, context.apply(edits), edits, now) };
  }

  /** Earlier results that no accepted request has held. A deferral's receipt shows that even after a restart. */
  private unseen({ body: { conversation }, identity, recent }: Incoming): Result[] {
    const { decisions } = this.options.ledger;
    const previous = conversation.turns.length - 2;
    const lastSeen = lastSeenTurn(conversation, recent);
    return conversation.results.filter((result) => {
      const entry = result.turn === previous ? decisions.on(result, identity) : undefined;
      if (entry?.event === 'defer') return !decisions.wasAccepted(entry) || recent?.answer === 'broken';
      return result.turn > lastSeen && result.turn <= previous;
    });
  }
}
