// The terminal report of `replay`.

import { share } from '../base/lists.ts';
import type { Comparison, PolicyRow, SessionRow, TtlRow } from '../replay/comparison.ts';
import { counted, percent, plain, range, short, shortId, signedPercent, usd, whole } from './format.ts';
import { table } from './table.ts';
import { bar, bySign, command, heading, lines, note, sections, wrap } from './text.ts';
import { EVIDENCE_NOTE, SPEND_NAMES, verdictOf } from './verdict.ts';

export interface ReplayContext {
  /** What the options changed, such as "at claude-opus-5-6 prices". */
  whatIfs: string[];
  asModel: boolean;
  unreadable: number;
}

const COSTLIEST = 3;

function spend({ spendUsd, billUsd }: Comparison): string {
  const rows = Object.entries(SPEND_NAMES).map(([key, name]) => ({
    name,
    value: spendUsd[key as keyof typeof spendUsd],
  }));
  return lines(
    heading('Where it went'),
    table<(typeof rows)[number]>(
      [
        { head: '', cell: ({ name }) => name, kind: 'text' },
        { head: '', cell: ({ value }) => usd(value) },
        { head: '', cell: ({ value }) => percent(share(value, billUsd), 0) },
        { head: '', cell: ({ value }) => bar(share(value, billUsd), 36), kind: 'text' },
      ],
      rows,
    ),
  );
}

const costliest = ({ bySession }: Comparison): string =>
  lines(
    heading('Costliest sessions'),
    table<SessionRow>(
      [
        { head: '', cell: ({ id }) => shortId(id), kind: 'text' },
        { head: '', cell: ({ billUsd }) => usd(billUsd) },
        { head: '', cell: ({ requests }) => counted(requests, 'request') },
        { head: '', cell: ({ title, project }) => plain(title || project), kind: 'elastic' },
      ],
      bySession.slice(0, COSTLIEST),
    ),
  );

function policies({ policies: rows, autoWithoutHead }: Comparison): string {
  const auto = rows.find(({ id }) => id === 'auto')!;
  const thinking = rows.filter(({ thinkingTokens }) => thinkingTokens > 0);
  return lines(
    heading('What each policy would have saved, net of the cache (a simulation)'),
    table<PolicyRow>(
      [
        {
          head: 'Policy',
          cell: ({ id, needsAllowBound }) => id + (needsAllowBound ? '*' : ''),
          kind: 'text',
        },
        { head: 'Reach', cell: ({ reach }) => percent(reach, 0) },
        { head: 'Net', cell: ({ netUsd }) => bySign(netUsd, usd(netUsd)) },
        { head: 'Of the\nbill', cell: ({ netShare }) => bySign(netShare, signedPercent(netShare)) },
        { head: '90%\nrange', cell: ({ netShareRange }) => range(netShareRange) },
        { head: 'Pays/\nloses', cell: ({ sessionsPaid, sessionsLost }) => `${sessionsPaid}/${sessionsLost}` },
        { head: 'Needed\nlater', cell: ({ neededShare }) => percent(neededShare, 0) },
        { head: 'Reqs\ntouched', cell: ({ touchedShare }) => percent(touchedShare) },
        { head: 'After\nrefetch', cell: ({ netAfterRefetchShare: net }) => bySign(net, signedPercent(net)) },
      ],
      rows,
    ),
    note(
      `Reach: content removed. Pays/loses: sessions. ${EVIDENCE_NOTE} mask-10 and self-gc are published baselines.`,
    ),
    autoWithoutHead.netUsd < auto.netUsd &&
      note(
        `If a warm cut never finds its head in the cache, auto nets ${signedPercent(autoWithoutHead.netShare)}.`,
      ),
    auto.needsAllowBound && note('* Needs --allow-bound on the models that bind thinking.'),
    thinking.length > 0 &&
      note(
        'Cuts on those models also drop thinking, which "needed later" cannot see. Tokens dropped, and their part of the net: ' +
          `${thinking.map((row) => `${row.id} ${short(row.thinkingTokens)}, ${usd(row.thinkingUsd)}`).join('; ')}.`,
      ),
  );
}

function cacheTtl({ cacheTtl: all }: Comparison): string | undefined {
  const rows = all.filter(({ netUsd }) => netUsd !== 0);
  if (rows.length === 0) return undefined;
  return lines(
    heading('With another cache lifetime, from the real gaps'),
    table<TtlRow>(
      [
        {
          head: '',
          cell: ({ thread, ttl }) => `${thread === 'main' ? 'Main threads' : 'Subagents'} on ${ttl}`,
          kind: 'text',
        },
        { head: '', cell: ({ netUsd }) => bySign(netUsd, usd(netUsd)) },
        { head: '', cell: ({ netShare }) => bySign(netShare, signedPercent(netShare)) },
        { head: '', cell: ({ netShareRange }) => range(netShareRange) },
        { head: '', cell: ({ setting, ttl }) => `"${setting}": "${ttl}"`, kind: 'text' },
      ],
      rows,
    ),
  );
}

function omissions({ unpriced }: Comparison, { unreadable }: ReplayContext): string {
  const models = unpriced.map(({ model, requests }) => `${plain(model)} (${counted(requests, 'request')})`);
  return lines(
    models.length > 0 &&
      wrap(
        `Not priced, and left out of every dollar figure: ${models.join(', ')}. Give prices with --prices FILE.`,
      ),
    unreadable > 0 && wrap(`Not read: ${counted(unreadable, 'file')}, named in the warnings.`),
  );
}

export function renderReplay(comparison: Comparison, context: ReplayContext, details: string[]): string {
  const { sessions, requests, billUsd } = comparison;
  const verdict = verdictOf(comparison, context.asModel);
  return sections(
    lines(
      heading(`${counted(sessions, 'session')}, ${whole(requests)} requests: ${usd(billUsd)} API-equivalent`),
      context.whatIfs.length > 0 && wrap(`Replayed ${context.whatIfs.map(plain).join(', ')}.`),
      note('At list prices. On a subscription you pay this in quota, not in dollars.'),
      omissions(comparison, context),
    ),
    spend(comparison),
    costliest(comparison),
    policies(comparison),
    cacheTtl(comparison),
    ...details,
    lines(
      heading('Verdict'),
      ...verdict.flatMap(({ text, commands }) => [wrap(text), ...commands.map(command)]),
    ),
  );
}
