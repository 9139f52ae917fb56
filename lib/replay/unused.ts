// The skills, agents and MCP servers that a project's requests list and its sessions never use.

import { ensure, share, sumOf } from '../base/lists.ts';
import type { Listed } from '../engine/conversation.ts';
import { listedKey, serverName } from '../transcript/listings.ts';
import { costliestFirst } from './bill.ts';
import { canHide, hidingSettings, SETTINGS_FILE, type Offered, type Settings } from './hiding.ts';
import type { FileRows, RequestRow, Stretch } from './rows.ts';

export interface Unused {
  kind: Offered['kind'];
  name: string;
  /** What it takes of each request, and what carrying that cost. */
  tokens: number;
  usd: number;
  /** Null where no setting is known to hide it. */
  settings: Settings | null;
}

export interface UnusedInProject {
  project: string;
  /** Where its sessions ran. */
  folder: string | null;
  /** How many sessions were searched for a use. Few sessions are weak evidence. */
  sessions: number;
  /** The cost of all `items`, and of those that `settings` hides. */
  usd: number;
  hiddenUsd: number;
  /** To merge into `settingsFile`, which is relative to `folder`. Write it with JSON.stringify. */
  settings: Settings;
  settingsFile: string;
  /** Costliest first. */
  items: Unused[];
}

interface Project {
  name: string;
  folder: string | undefined;
  sessions: Set<string>;
  used: Set<string>;
  usd: Map<string, number>;
  /** What its newest session listed. What has gone since needs no hiding. */
  newest: Offer;
}

/** What a session listed, and when it last did. */
export interface Offer {
  at: number;
  tokens: Map<string, number>;
}

/** A plugin's skill or agent can be called without the plugin's name. */
const shortKey = (key: string): string => key.replace(/ .*:/, ' ');

/**
 * The client's own modes call on these agents. Without this skill, the client puts a far longer text in a tool's
 * description. And the model needs winnow's tools on the day that it looks back.
 */
const NEEDED = /^agent (?:general-purpose|claude|Explore|Plan)$|^skill workflow-authoring$|[ _]winnow(?::|$)/;

export function offerIn(rows: readonly RequestRow[], stretches: readonly Stretch[]): Offer | undefined {
  const last = rows.findLast(({ spend }) => spend);
  const tokens = new Map<string, number>();
  // A later listing can repeat an earlier one.
  for (const { listed } of stretches)
    for (const [entry, size] of listed) tokens.set(entry, Math.max(tokens.get(entry) ?? 0, size));
  return last && tokens.size > 0 ? { at: last.at || 0, tokens } : undefined;
}

/** Shares out what the listings cost in each of a file's stretches. An entry stays until its window ends. */
export function listingCosts(
  stretches: readonly Stretch[],
  usdByStretch: readonly number[],
): Map<string, number> {
  const usd = new Map<string, number>();
  let usdPerToken = 0;
  for (let index = stretches.length - 1; index >= 0; index--) {
    const { listed, listingTokens, opensWindow } = stretches[index]!;
    usdPerToken += share(usdByStretch[index]!, listingTokens);
    for (const [entry, tokens] of listed) usd.set(entry, (usd.get(entry) ?? 0) + tokens * usdPerToken);
    if (opensWindow) usdPerToken = 0;
  }
  return usd;
}

export class Listings {
  private readonly projects = new Map<string, Project>();
  private readonly newestTokens = new Map<Project, () => Offer['tokens']>();

  /** Notes what a file lists and uses, whatever the dates of its requests. */
  note(
    key: string,
    name: string,
    file: Pick<FileRows, 'session' | 'used' | 'cwd'>,
    offeredAt: number | undefined,
    tokens: () => Offer['tokens'],
  ): void {
    const project = ensure(this.projects, key, (): Project => ({
      name,
      folder: undefined,
      sessions: new Set(),
      used: new Set(),
      usd: new Map(),
      newest: { at: -Infinity, tokens: new Map() },
    }));
    project.sessions.add(file.session);
    for (const used of file.used) project.used.add(used.toLowerCase());
    if (offeredAt === undefined || offeredAt <= project.newest.at) return;
    Object.assign(project, { name, folder: file.cwd });
    project.newest.at = offeredAt;
    this.newestTokens.set(project, tokens);
  }

  charge(key: string, costs: ReadonlyMap<string, number>): void {
    const { usd } = this.projects.get(key)!;
    costs.forEach((cost, entry) => usd.set(entry, (usd.get(entry) ?? 0) + cost));
  }

  /** Asks for the listing of each project's newest session. */
  finish(): void {
    for (const [project, tokens] of this.newestTokens) project.newest.tokens = tokens();
  }

  unused(): UnusedInProject[] {
    return costliestFirst([...this.projects.values()].map(unusedIn).filter(({ usd }) => usd > 0));
  }
}

/** What the newest session listed, with each server's tools and instructions as one entry. */
function offeredIn({ usd, newest }: Project): Map<string, Offered & { tokens: number; usd: number }> {
  const offered = new Map<string, Offered & { tokens: number; usd: number }>();
  for (const [key, tokens] of newest.tokens) {
    const listedAs = key.slice(0, key.indexOf(' ')) as Listed['kind'];
    const name = key.slice(listedAs.length + 1);
    const kind = listedAs === 'instructions' ? 'mcp' : listedAs === 'crowded' ? 'skill' : listedAs;
    const entry = ensure(offered, listedKey(kind, kind === 'mcp' ? serverName(name) : name), () => ({
      kind,
      name,
      hasInstructions: false,
      isCrowded: false,
      tokens: 0,
      usd: 0,
    }));
    if (listedAs === 'instructions') Object.assign(entry, { name, hasInstructions: true });
    entry.isCrowded ||= listedAs === 'crowded';
    entry.tokens += tokens;
    entry.usd += usd.get(key) ?? 0;
  }
  return offered;
}

function unusedIn(project: Project): UnusedInProject {
  const isUsed = (key: string): boolean => project.used.has(key) || project.used.has(shortKey(key));
  const unused = costliestFirst(
    [...offeredIn(project)].flatMap(([key, entry]) =>
      NEEDED.test(key) || isUsed(key.toLowerCase()) ? [] : [entry],
    ),
  );
  return {
    project: project.name,
    folder: project.folder ?? null,
    sessions: project.sessions.size,
    usd: sumOf(unused, ({ usd }) => usd),
    hiddenUsd: sumOf(unused.filter(canHide), ({ usd }) => usd),
    settings: hidingSettings(unused),
    settingsFile: SETTINGS_FILE,
    items: unused.map((entry) => ({
      kind: entry.kind,
      name: entry.name,
      tokens: Math.round(entry.tokens),
      usd: entry.usd,
      settings: canHide(entry) ? hidingSettings([entry]) : null,
    })),
  };
}
