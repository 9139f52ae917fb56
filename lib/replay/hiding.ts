// The client's settings that take an entry out of its listings. Only those proven in the real client belong here.

import type { Listed } from '../engine/conversation.ts';

export interface Settings {
  skillOverrides?: Record<string, string>;
  permissions?: { deny: string[] };
}

export const SETTINGS_FILE = '.claude/settings.local.json';

/** Null if none of them can be hidden. */
export function hidingSettings(entries: readonly Pick<Listed, 'kind' | 'name'>[]): Settings | null {
  void entries;
  return null;
}
