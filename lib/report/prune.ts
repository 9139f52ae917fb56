// The report of `prune`. `PruneReport` is also the shape of its JSON.

import { RULES } from '../../rules/index.ts';
import { ensure, share, sumOf } from '../base/lists.ts';
import { counted, decimal, percent, plain, quoted, short, usd, whole } from './format.ts';
import { renderVerdicts, type Explained } from './prune-verdicts.ts';
import { table } from './table.ts';
import { command, heading, lines, note, sections, wrap } from './text.ts';

export interface Stripped {
  toolUseId: string;
  pointer: string;
  rule: string;
  bytes: number;
  tool: string;
}

export interface Refused {
  reason: 'warm' | 'thinking' | 'small' | 'running';
  message: string;
  /** The option that overrides it, and from the command line, the whole command with that added. */
  option: string;
  commands?: string[];
}

export interface Written {
  fork: { id: string; path: string; reused: boolean };
  /** Set if the fork lies where the client does not look. */
  copyTo?: string;
  resume: string;
}

export interface PruneReport extends Partial<Written> {
  status: 'written' | 'dry-run' | 'nothing' | 'refused';
  source: { id: string; path: string };
  stripped: Stripped[];
  /** The filter's pointers, which the fork carries so that it resumes without the proxy. */
  carried: number;
  contextTokens: { before: number; after: number };
  cold: boolean;
  trade?: {
    S: number;
    D: number;
    breakEvenTurns: number;
    paidOnceUsd: number | null;
    earnedPerTurnUsd: number | null;
  };
  thinking: { blocks: number; tokens: number };
  /** The part of `thinking` that saw other text than the fork holds, because the filter was on for only some requests. */
  staleThinking?: { blocks: number; tokens: number };
  refusal?: Refused;
  /** With `--free`: the tokens that were asked for. */
  wantedTokens?: number;
  autoWouldFreeTokens?: number;
  foldWouldFreeTokens?: number;
  explained?: Explained[];
}

const ALLOWED_TOOLS = '"Bash(winnow recover:*)" "Bash(winnow search:*)"';

export const refusalLines = ({ message, commands = [] }: Refused): string =>
  lines(wrap(`Refused: ${message}`), ...commands.map(command));

export const writtenLines = ({ fork, copyTo, resume }: Written): string =>
  sections(
    lines(
      `${fork.reused ? 'Already written' : 'Wrote'} ${plain(fork.path)}`,
      copyTo && `The client does not look there: first copy it to ${plain(copyTo)}`,
      'The original is untouched. Resume the fork with:',
      command(resume),
    ),
    lines(
      note('To let the model look back without asking, add:'),
      command(`--allowedTools ${ALLOWED_TOOLS}`),
    ),
  );

function byRule(stripped: readonly Stripped[]): string {
  const groups = new Map<string, Stripped[]>();
  for (const item of stripped) ensure(groups, item.rule, () => []).push(item);
  return table<(typeof RULES)[number]>(
    [
      { head: '', cell: ({ name }) => `  ${name}`, kind: 'text' },
      { head: '', cell: ({ id }) => counted(groups.get(id)!.length, 'result'), kind: 'text' },
      { head: '', cell: ({ id }) => `${short(sumOf(groups.get(id)!, ({ bytes }) => bytes))} bytes` },
    ],
    RULES.filter(({ id }) => groups.has(id)),
  );
}

function money({ trade, cold }: PruneReport): string | undefined {
  if (!trade) return undefined;
  const { S, D, breakEvenTurns, paidOnceUsd: paid, earnedPerTurnUsd: earned } = trade;
  const dollars =
    paid === null || earned === null
      ? ''
      : ` The cut ${paid > 0 ? `costs ${usd(paid)} once` : `saves ${usd(-paid)} at once`}, and each later request saves ${usd(earned)}.`;
  const pays =
    breakEvenTurns > 0
      ? `after T* = ${decimal(breakEvenTurns)} more requests`
      : `at once (T* = ${decimal(breakEvenTurns)})`;
  return lines(
    wrap(
      `The cache is ${cold ? 'cold: it has expired' : 'warm, so a cut means writing it again'}.${dollars}`,
    ),
    note(
      `Of the S = ${whole(S)} tokens from the first cut on, D = ${whole(D)} go. That pays for itself ${pays}.`,
    ),
  );
}

/** Says so where `--free` asked for more than the rules and guards let go. */
export function shortfallOf({
  wantedTokens,
  contextTokens: { before, after },
}: PruneReport): string | undefined {
  if (wantedTokens === undefined || before - after >= wantedTokens - 1) return undefined;
  const amount = (tokens: number): string => `${percent(share(tokens, before), 0)} (${whole(tokens)} tokens)`;
  return `--free asked for ${amount(wantedTokens)}, but only ${amount(before - after)} can be freed. The rest is not tool results, or is results that have to stay; --explain lists those.`;
}

function shortfall(report: PruneReport): string | undefined {
  const text = shortfallOf(report);
  return text && wrap(`Less than you asked for: ${text}`);
}

function summary(report: PruneReport): string {
  const {
    contextTokens: { before, after },
    stripped,
    staleThinking: stale = { blocks: 0, tokens: 0 },
    carried,
  } = report;
  const thinking = {
    blocks: report.thinking.blocks - stale.blocks,
    tokens: report.thinking.tokens - stale.tokens,
  };
  return lines(
    heading(
      `Context: ${whole(before)} → ${whole(after)} tokens (${percent(share(before - after, before))} freed, estimated)`,
    ),
    shortfall(report),
    stripped.length > 0 && byRule(stripped),
    thinking.blocks > 0 &&
      wrap(
        `${counted(thinking.blocks, 'thinking block')} (${whole(thinking.tokens)} tokens) went too: this model accepts its earlier thinking only if all that came before it is unchanged.`,
        '  ',
      ),
    stale.blocks > 0 &&
      wrap(
        `${counted(stale.blocks, 'thinking block')} (${whole(stale.tokens)} tokens) had to go: the filter was on for only part of this session, so the text before that thinking may not be what it saw, and the API would refuse it.`,
        '  ',
      ),
    carried > 0 &&
      wrap(
        `The fork also carries ${counted(carried, 'pointer')} of the filter's, so it resumes without the proxy.`,
        '  ',
      ),
    money(report),
  );
}

function outcome(report: PruneReport): string {
  const { status, fork, refusal, copyTo, resume } = report;
  if (refusal) return lines(money(report), refusalLines(refusal));
  if (status === 'nothing')
    return lines(
      `Nothing to prune in this context of ${whole(report.contextTokens.before)} tokens.`,
      shortfall(report),
    );
  if (!fork) return sections(summary(report), 'A dry run: nothing was written.');
  return sections(summary(report), writtenLines({ fork, copyTo, resume: resume! }));
}

export function renderPrune(report: PruneReport): string {
  const { explained, autoWouldFreeTokens: auto, foldWouldFreeTokens: fold, contextTokens } = report;
  return sections(
    explained && explained.length > 0 && renderVerdicts(explained, report.status === 'written'),
    outcome(report),
    auto !== undefined &&
      wrap(
        `For more room, --policy auto would free ${short(auto)} tokens (${percent(share(auto, contextTokens.before), 0)})${report.cold ? '' : ' once the cache is cold'}; --free ${Math.floor(100 * share(auto, contextTokens.before))}% takes that now, least risky first.`,
      ),
    fold !== undefined &&
      lines(
        wrap(
          `A fold would free at least ${short(fold)} tokens (${percent(share(fold, contextTokens.before), 0)}). It puts a log in place of the old turns:`,
        ),
        command(`winnow fold ${quoted(plain(report.source.path))}`),
      ),
  );
}
