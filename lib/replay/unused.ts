// The skills, agents and MCP servers that a project's requests list and its sessions never use.

import { ensure, share, sumOf } from '../base/lists.ts';
import type { Listed } from '../engine/conversation.ts';
import { costliestFirst } from './bill.ts';
import { hidingSettings, SETTINGS_FILE, type Settings } from './hiding.ts';
import type { FileRows } from './rows.ts';

export interface Unused {
  kind: Listed['kind'];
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
  newest: { at: number; tokens: Map<string, number> };
}

/** A plugin's skill or agent can be called without the plugin's name. */
const shortKey = (key: string): string => key.replace(/ .*:/, ' ').toLowerCase();

export class Listings {
  private readonly projects = new Map<string, Project>();

  /** Notes what a file lists and uses, whatever the dates of its requests. */
  note(key: string, name: string, file: FileRows): void {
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
    const at = (file.rows.findLast(({ spend }) => spend)?.at ?? -Infinity) || 0;
    if (file.subagent || at <= project.newest.at) return;
    const tokens = new Map<string, number>();
    for (const { listed } of file.stretches) {
      // A server is listed twice, by its tools and by its instructions. A later listing repeats an earlier one.
      const inStretch = new Map<string, number>();
      for (const [entry, size] of listed) inStretch.set(entry, (inStretch.get(entry) ?? 0) + size);
      for (const [entry, size] of inStretch) tokens.set(entry, Math.max(tokens.get(entry) ?? 0, size));
    }
    if (tokens.size > 0) Object.assign(project, { name, folder: file.cwd, newest: { at, tokens } });
  }

  /** Shares out what the listings cost in each of a file's stretches. An entry stays until its window ends. */
  charge(key: string, { stretches }: FileRows, usdByStretch: readonly number[]): void {
    const { usd } = this.projects.get(key)!;
    let usdPerToken = 0;
    for (let index = stretches.length - 1; index >= 0; index--) {
      const { listed, listingTokens, opensWindow } = stretches[index]!;
      usdPerToken += share(usdByStretch[index]!, listingTokens);
      for (const [entry, tokens] of listed) usd.set(entry, (usd.get(entry) ?? 0) + tokens * usdPerToken);
      if (opensWindow) usdPerToken = 0;
    }
  }

  unused(): UnusedInProject[] {
    return costliestFirst([...this.projects.values()].map(unusedIn).filter(({ usd }) => usd > 0));
  }
}

function unusedIn({ name: project, folder, sessions, used, usd, newest }: Project): UnusedInProject {
  const entries = [...newest.tokens].map(([key, tokens]) => ({
    kind: key.slice(0, key.indexOf(' ')) as Listed['kind'],
    name: key.slice(key.indexOf(' ') + 1),
    tokens: Math.round(tokens),
    usd: usd.get(key) ?? 0,
    isUsed: used.has(key.toLowerCase()) || used.has(shortKey(key)),
  }));
  const items = costliestFirst(entries.filter(({ isUsed }) => !isUsed)).map(
    ({ kind, name, tokens, usd: cost }): Unused => ({
      kind,
      name,
      tokens,
      usd: cost,
      settings: hidingSettings([{ kind, name }]),
    }),
  );
  const hidden = items.filter(({ settings }) => settings);
  return {
    project,
    folder: folder ?? null,
    sessions: sessions.size,
    usd: sumOf(items, (item) => item.usd),
    hiddenUsd: sumOf(hidden, (item) => item.usd),
    settings: hidingSettings(hidden) ?? {},
    settingsFile: SETTINGS_FILE,
    items,
  };
}
