// The client's settings that take an entry out of its listings. Each is proven in test/client/hiding.test.js.

export interface Settings {
  skillOverrides?: Record<string, string>;
  permissions?: { deny: string[] };
  deniedMcpServers?: { serverName: string }[];
}

export interface Offered {
  kind: 'skill' | 'agent' | 'mcp';
  /** A server with no instructions is known only as its tools spell it, with `_` for any other character. */
  name: string;
  hasInstructions: boolean;
  /** In a full list of skills, the room that one leaves goes to the others' descriptions. */
  isCrowded: boolean;
}

export const SETTINGS_FILE = '.claude/settings.local.json';

/** A permission rule has wildcards and brackets of its own, which a name must not bring into it. */
const PLAIN_NAME = /^\w[\w.:-]*$/;
/** The client adds these servers itself, and only when logged in or in an editor, so no test can show them going. */
const UNPROVEN_SERVER = /^(?:claude[._]ai[ _]|claude-in-chrome$|computer-use$|ide$)/;

/** `skillOverrides` has no effect on a plugin's skills, and only a colon can show a skill to be one. */
export const canHide = ({ kind, name, isCrowded }: Offered): boolean =>
  !isCrowded &&
  PLAIN_NAME.test(name) &&
  !(kind === 'skill' && name.includes(':')) &&
  !(kind === 'mcp' && UNPROVEN_SERVER.test(name));

/** Hides those of the entries that can be hidden. The user can still run such a skill by its slash command. */
export function hidingSettings(entries: readonly Offered[]): Settings {
  const skills: [string, string][] = [];
  const deny: string[] = [];
  const servers: { serverName: string }[] = [];
  for (const { kind, name, hasInstructions } of entries.filter(canHide)) {
    if (kind === 'skill') skills.push([name, 'user-invocable-only']);
    else if (kind === 'agent') deny.push(`Agent(${name})`);
    // Denying a server's tools would leave its instructions.
    else if (hasInstructions) servers.push({ serverName: name });
    else deny.push(`mcp__${name}`);
  }
  return {
    ...(skills.length > 0 && { skillOverrides: Object.fromEntries(skills) }),
    ...(deny.length > 0 && { permissions: { deny } }),
    ...(servers.length > 0 && { deniedMcpServers: servers }),
  };
}
