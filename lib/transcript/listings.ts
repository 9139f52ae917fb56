// The skills, agents and MCP servers that the client lists for the model, and those that a session used.

import { isObject, listOf, objectOf, stringOf, stringsOf, type Json } from '../base/json.ts';
import type { Listed } from '../engine/conversation.ts';

/** A description can run over several lines, and a name can hold colons. */
const SKILL_START = /\n(?=- [^\s:]\S*(?:: |\n|$))/;
const SKILL_NAME = /^- (\S+?)(?:: |\n|$)/;
const MCP_TOOL = /^mcp__(.+?)__/;
const COMMAND = /<command-name>\/?([^<\s]+)</;

/** A server's name as its tools spell it. */
export const serverName = (name: string): string => name.replace(/[^\w-]/g, '_');

function skillsIn({ content, names }: Json): [name: string, text: string][] {
  const known = Array.isArray(names) ? new Set(names) : undefined;
  const skills: [string, string][] = [];
  for (const text of (stringOf(content) ?? '').split(SKILL_START)) {
    const name = SKILL_NAME.exec(text)?.[1];
    const last = skills.at(-1);
    if (last && !(name && (known?.has(name) ?? true))) last[1] += `\n${text}`;
    else skills.push([name ?? '', text]);
  }
  return skills;
}

const paired = (names: unknown, texts: unknown): [name: string, text: string][] =>
  stringsOf(texts).map((text, index) => [stringOf(listOf(names)[index]) ?? '', text]);

function entriesOf(attachment: Json): [Listed['kind'], [name: string, text: string][]] | undefined {
  const { type, addedNames, addedLines } = attachment;
  if (type === 'skill_listing') {
    const skills = skillsIn(attachment);
    return [skills.some(([name, text]) => text === `- ${name}`) ? 'crowded' : 'skill', skills];
  }
  if (type === 'agent_listing_delta') return ['agent', paired(attachment.addedTypes, addedLines)];
  if (type === 'mcp_instructions_delta') return ['instructions', paired(addedNames, attachment.addedBlocks)];
  if (type !== 'deferred_tools_delta') return undefined;
  return ['mcp', stringsOf(addedLines ?? addedNames).map((line) => [MCP_TOOL.exec(line)?.[1] ?? '', line])];
}

/** If the attachment is a listing: the lines that it sends, and what each name in it takes. */
export function listingOf(attachment: Json): { lines: string[]; listed: Listed[] } | undefined {
  const [kind, entries] = entriesOf(attachment) ?? [];
  if (!kind || !entries) return undefined;
  const bytes = new Map<string, number>();
  for (const [name, text] of entries)
    if (name) bytes.set(name, (bytes.get(name) ?? 0) + Buffer.byteLength(text) + 1);
  return {
    lines: entries.map(([, text]) => `${text}\n`),
    listed: [...bytes].map(([name, size]) => ({ kind, name, bytes: size })),
  };
}

export const listedKey = (kind: Listed['kind'], name: string): string => `${kind} ${name}`;

/** Adds the key of everything that the record uses, on the model's word or the user's. */
export function noteUses(record: Json, used: Set<string>): void {
  const use = (kind: Listed['kind'], name: unknown): void => {
    if (typeof name === 'string') used.add(listedKey(kind, name));
  };
  const content = objectOf(record.message)?.content;
  if (record.type === 'user') {
    const text = stringOf(content) ?? stringOf(objectOf(listOf(content)[0])?.text);
    const command = text?.startsWith('<command-') ? COMMAND.exec(text)?.[1] : undefined;
    use('skill', command);
    use('mcp', command && MCP_TOOL.exec(command)?.[1]);
    return;
  }
  use('skill', record.attributionSkill);
  for (const block of listOf(content)) {
    if (!isObject(block) || block.type !== 'tool_use') continue;
    const tool = stringOf(block.name) ?? '';
    const input = objectOf(block.input) ?? {};
    if (tool === 'Skill' || tool === 'SlashCommand')
      use('skill', /[^/\s]\S*/.exec(stringOf(input.skill ?? input.command) ?? '')?.[0]);
    else if (tool === 'Agent' || tool === 'Task') use('agent', input.subagent_type ?? 'general-purpose');
    else if (tool.includes('McpResource')) use('mcp', serverName(stringOf(input.server) ?? ''));
    else if (tool.startsWith('mcp__')) use('mcp', MCP_TOOL.exec(tool)?.[1]);
  }
}
