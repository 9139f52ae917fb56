// One transcript to rows that hold its bill and what winnow saved. No policy is simulated.

import { ensure } from '../../base/lists.ts';
import type { Models } from '../../cost/models.ts';
import type { Request } from '../../engine/conversation.ts';
import { windowsUpTo } from '../../engine/timeline.ts';
import type { FilterActions } from '../../ledger/actions.ts';
import { sessionIdOf } from '../../transcript/locate.ts';
import type { Transcript } from '../../transcript/read.ts';
import { unsimulatedRow } from '../bill-rows.ts';
import { fileRows } from '../file-rows.ts';
import type { FileRows } from '../rows.ts';
import { FilterPricer } from './filter.ts';
import { noSaved, type Saved } from './saved.ts';
import { priceThread } from './thread.ts';

/** The transcript has to be as it was recorded, with no ledger applied. */
export function savingsRowsOf(transcript: Transcript, actions: FilterActions, models: Models): FileRows {
  const saved = new Map<Request, Saved>();
  const savedOn = (request: Request): Saved => ensure(saved, request, noSaved);
  const joinedLines: number[] = [];
  const whatIf = { models };
  const file = fileRows(transcript, whatIf, (last) => {
    const windows = windowsUpTo(last);
    const filter = new FilterPricer(actions, models, savedOn);
    for (const window of windows) filter.add(window, sessionIdOf(transcript));
    for (const line of filter.joinedLines) joinedLines.push(line);
    priceThread(last, models, filter.filteredFrom, savedOn);
    const requests = new Set(windows.flatMap(({ turns }) => turns.flatMap(({ request }) => request ?? [])));
    return [...requests].map((request) => {
      const row = unsimulatedRow(request, whatIf);
      row.simulated = true;
      row.amounts.saved = saved.get(request);
      return row;
    });
  });
  return { ...file, joinedLines };
}
