// The report of `inspect`. `InspectReport` is also the shape of its JSON.

import { share, sumOf } from '../base/lists.ts';
import type { Inspection } from '../replay/inspection.ts';
import * as bill from './bill.ts';
import { bars, note, present, section, table, text, warning, type Report, type Section } from './document.ts';
import { clipped, counted, percent, short, shortId, usd, whole } from './format.ts';

export interface InspectReport extends Inspection {
  id: string;
  title: string;
}

const MOST_PARTS = 12;
const MOST_MISSES = 10;

function partsSection({ parts, contextTokens, recorded }: Inspection): Section | false {
  const named = parts.map(({ name, kind, tokens }) => ({
    name: name === kind ? bill.KIND_NAMES[kind] : name.replace(kind, bill.KIND_NAMES[kind]),
    tokens,
  }));
  named.sort((a, b) => b.tokens - a.tokens);
  if (named.length > MOST_PARTS) {
    const rest = named.splice(MOST_PARTS - 1);
    named.push({ name: `${rest.length} smaller items`, tokens: sumOf(rest, ({ tokens }) => tokens) });
  }
  return (
    contextTokens > 0 &&
    section(
      `What fills the context now: ${whole(contextTokens)} tokens`,
      bars(
        named.map(({ name, tokens }) => ({
          name,
          value: tokens,
          figures: [whole(tokens), percent(share(tokens, contextTokens), 0)],
        })),
      ),
      note(
        recorded
          ? 'The total is recorded; the parts are estimated from their bytes.'
          : 'No request has sent this context, so it is estimated from its bytes.',
      ),
    )
  );
}

const costSection = ({ curve: { points }, totalUsd, subagents }: Inspection): Section | false =>
  points.length > 1 &&
  totalUsd > 0 &&
  section(`The bill so far, request by request${subagents.requests > 0 ? ', with subagents' : ''}`, {
    kind: 'curve',
    readings: points.map((point) => ({ request: point.turn, value: point.totalUsd })),
    format: usd,
    marks: [],
  });

function missList({ misses, totalUsd }: Inspection): Section {
  if (misses.length === 0) return section('', text('The cache never missed in the main conversation.'));
  const shown = misses
    .toSorted((a, b) => b.usd - a.usd)
    .slice(0, MOST_MISSES)
    .sort((a, b) => a.turn - b.turn);
  const count = counted(misses.length, 'cache miss', 'cache misses');
  return section(
    `${shown.length < misses.length ? `The ${shown.length} costliest of ` : ''}${count} in the main conversation`,
    table<Inspection['misses'][number]>(
      [
        { head: 'When (UTC)', cell: ({ at }) => at?.slice(0, 16).replace('T', ' ') ?? '-', kind: 'text' },
        { head: 'Request', cell: ({ turn }) => whole(turn) },
        { head: 'Tokens rewritten', cell: ({ tokens }) => whole(tokens) },
        totalUsd > 0 && { head: 'Cost', cell: (miss) => usd(miss.usd) },
        { head: 'Cause', cell: ({ cause }) => bill.causeName(cause), kind: 'text' },
      ],
      shown,
    ),
  );
}

export function inspectReport(report: InspectReport): Report {
  const { id, title, requests, billUsd, totalUsd, subagents, unpriced, why } = report;
  const all = counted(requests + subagents.requests, 'request');
  const isPriced = totalUsd > 0;
  const split =
    subagents.requests > 0
      ? ` That is ${usd(billUsd)} in the session itself and ${usd(subagents.billUsd)} in subagents.`
      : '';
  return {
    title: `${shortId(id)} ${clipped(title, 100)}`.trim(),
    intro: present([
      text(isPriced ? `${all}: ${usd(totalUsd)} at API list prices.${split}` : `${all}.`),
      why.turns > 1 &&
        text(
          `The main conversation sent ${short(why.meanContextTokens)} tokens with each request, on average.`,
        ),
      unpriced.length > 0 &&
        warning(`Not priced, so left out: ${unpriced.join(', ')}. Give prices with --prices FILE.`),
    ]),
    sections: present([
      partsSection(report),
      bill.contextSection(report),
      isPriced && bill.briefKindSection(report, totalUsd),
      costSection(report),
      bill.missSection(report, totalUsd),
      missList(report),
    ]),
  };
}
