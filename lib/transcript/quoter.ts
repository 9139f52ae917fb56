// Picks out of records the text that a fold's log can quote, and says whose it is.

import { isObject, listOf, objectOf, stringOf, stringsOf, type Json } from '../base/json.ts';
import { appended } from '../base/lists.ts';
import { splitContent } from '../engine/content.ts';
import type { Block, Call, Output } from '../engine/conversation.ts';
import { isLog } from '../engine/pointer.ts';
import { clipped, detached, Shelf, type QuoteKind } from '../engine/quote.ts';
import { showsEnd, taskAskedAbout, tasksEndedIn, taskStartedIn } from './background.ts';
import { relativeTo, targetOf } from './call-target.ts';
import { afterClientNotes, isFromAnother, originOfQueued } from './sender.ts';
import { storedIn } from './stored.ts';

const AGENT_TOOLS = new Set(['Agent', 'Task']);
const TELLING_TOOLS = new Set([
  ...AGENT_TOOLS,
  'AskUserQuestion',
  'ExitPlanMode',
  'Monitor',
  'TaskCreate',
  'TaskOutput',
  'ToolSearch',
  'Workflow',
]);
const MAX_NOTICE_BYTES = 2000;
const REFUSAL = /^(?:The user doesn't want to (?:proceed|take)|Permission for this tool use was denied)/;
const REASON = 'the user said:\n';
const TYPED_IN_RESULT =
  /<system-reminder>\nThe user sent (?:the following message|a new message while you were working):\n(.*?)(?:\n\n(?:IMPORTANT: After completing|Please address this message)[^\n]*)?\n<\/system-reminder>/gs;
/** Later clients record a prompt typed in mid-turn apart, so whatever looks like one in a result is the tool's. */
const LAST_CLIENT_TYPING_IN_RESULTS = '2.1.87';
const APPROVED_PLAN = /^## Approved Plan.*\n/m;
const SKILL_FOLDER = /^Base directory for this skill: .*[\\/](.+)/;
/** They work on the client, and ask nothing of the model. */
const HOUSEKEEPING =
  /^\/(?:exit|quit|clear|compact|fold|resume|model|effort|fast|cost|usage|context|status|login|logout|config|theme|mcp|plugin|permissions|rename|export|copy|help|ide|hooks|agents|skills|reload-\w+)$/;

/** The text between an element's first opening tag and its last closing tag. */
function inside(text: string, tag: string): string {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end) : '';
}

function mayHoldTypedWords(record: Json): boolean {
  const version = stringOf(record.version) ?? '';
  return (
    record.isSidechain !== true &&
    version.localeCompare(LAST_CLIENT_TYPING_IN_RESULTS, 'en', { numeric: true }) <= 0 &&
    // This is the tool's own output, with nothing appended.
    !JSON.stringify(record.toolUseResult ?? '').includes('<system-reminder>\\nThe user sent')
  );
}

const todoLine = (todo: Json): string => `[${stringOf(todo.status) ?? ''}] ${stringOf(todo.content) ?? ''}`;

export class Quoter {
  /** The deferred tools that were loaded. The client keeps them across a compaction only if it is told. */
  readonly loadedTools = new Set<string>();
  /** Apart, so that a flood of one kind does not shorten another. */
  private readonly shelves = { user: new Shelf(), model: new Shelf(), steering: new Shelf() };
  private readonly openCalls = new Map<string, Call>();
  /** The background task that an open call stops or asks about, by call id. */
  private readonly askedAbout = new Map<string, string>();
  /** The skills that were called for and have not yet come, by call id. A slash command's is under ''. */
  private readonly awaitedSkills = new Map<string, string>();
  private folder = '';
  /** Whether nothing was said before the last boundary, as in a session that the client copied after a fold. */
  private lacksOriginals = false;

  /** Gives a record's blocks their `quotes`, and its calls their `target`. */
  note(record: Json, blocks: readonly Block[]): void {
    if (isObject(record.compactMetadata)) this.compaction(record.compactMetadata);
    if (blocks.length === 0) return;
    this.folder ||= stringOf(record.cwd) ?? '';
    if (record.type === 'attachment') return this.attachment(objectOf(record.attachment) ?? {}, blocks[0]!);
    const content = objectOf(record.message)?.content;
    const parts: Json[] =
      typeof content === 'string' ? [{ text: content }] : listOf(content).filter(isObject);
    for (const [index, block] of blocks.entries()) {
      const part = parts[index]!;
      if (block.kind === 'call') this.call(block, objectOf(part.input) ?? {});
      else if (block.kind === 'output') this.output(block, part, record);
      else if (typeof part.text === 'string') this.text(block, part.text, record);
    }
  }

  private compaction({ preCompactDiscoveredTools }: Json): void {
    for (const tool of stringsOf(preCompactDiscoveredTools)) this.loadedTools.add(tool);
    this.lacksOriginals = Object.values(this.shelves).every(({ isEmpty }) => isEmpty);
  }

  private keep(shelf: keyof Quoter['shelves'], block: Block, kind: QuoteKind, text: string, name = ''): void {
    const trimmed = text.replace(/^\s*\n/, '').trimEnd();
    if (trimmed) block.quotes = appended(block.quotes ?? [], this.shelves[shelf].add(kind, trimmed, name));
  }

  private text(block: Block, text: string, record: Json): void {
    if (block.kind === 'text') {
      this.awaitedSkills.delete('');
      if (objectOf(record.message)?.model !== '<synthetic>') this.keep('model', block, 'reply', text);
    } else if (block.kind === 'summary') {
      if (!isLog(text)) this.keep('steering', block, 'summary', text);
      else if (this.lacksOriginals) block.log = text;
    } else if (record.rowSource === 'hook') return;
    else if (record.isMeta !== true) this.spoken(block, 'prompt', text, record.origin);
    else if (block.kind === 'attachment' && block.type === 'skill') this.skill(block, text, record);
    else if (text.startsWith('<task-notification>')) this.notification(block, text);
  }

  /** Text in the user's role, which others use too. */
  private spoken(block: Block, kind: 'prompt' | 'typed', whole: string, origin: unknown): void {
    const text = afterClientNotes(whole);
    if (text.startsWith('<task-notification>')) this.notification(block, text);
    else if (isFromAnother(text, origin))
      this.keep('model', block, 'report', text, 'a message from another agent or a program');
    else if (/^<command-(?:name|message)>/.test(text)) {
      const command = inside(text, 'command-name');
      if (HOUSEKEEPING.test(command)) return;
      this.awaitedSkills.set('', command.replace(/^\//, ''));
      this.keep('user', block, kind, `${command} ${inside(text, 'command-args')}`);
    } else if (text.startsWith('<bash-input>'))
      this.keep('user', block, kind, `!${inside(text, 'bash-input')}`);
    else if (block.kind === 'prompt' || kind === 'typed' || text !== whole) {
      this.awaitedSkills.delete('');
      this.keep('user', block, kind, text);
    }
  }

  private taskEnded(block: Block, id: string): void {
    this.keep('steering', block, 'background-end', 'ended', id);
  }

  private notification(block: Block, text: string): void {
    for (const id of tasksEndedIn(text)) this.taskEnded(block, id);
    const result = inside(text, 'result');
    const subject = clipped(inside(text.split('<result>', 1)[0]!, 'summary'), 200);
    if (result.trim()) this.keep('model', block, 'report', result, subject);
    else this.keep('model', block, 'notice', subject);
  }

  /** The client also speaks for itself in such records, so a skill is one that was asked for. */
  private skill(block: Block, text: string, record: Json): void {
    const asker = stringOf(record.sourceToolUseID) ?? '';
    const name = this.awaitedSkills.get(asker) ?? SKILL_FOLDER.exec(text)?.[1];
    if (name === undefined || text.startsWith('[Image')) return;
    this.awaitedSkills.delete(asker);
    this.keep('steering', block, 'skill', text, name);
  }

  private attachment(attachment: Json, block: Block): void {
    const field = (name: string, from = attachment): string => stringOf(from[name]) ?? '';
    if (attachment.type === 'queued_command') {
      this.spoken(block, 'typed', textOf(attachment.prompt), originOfQueued(attachment));
    } else if (attachment.type === 'nested_memory') {
      const text = field('content', objectOf(attachment.content));
      this.keep('steering', block, 'memory', text, relativeTo(this.folder, field('path')));
    } else if (attachment.type === 'invoked_skills') {
      for (const skill of listOf(attachment.skills).filter(isObject))
        this.keep('steering', block, 'skill', field('content', skill), field('name', skill));
    } else if (attachment.type === 'plan_file_reference')
      this.keep('steering', block, 'plan', field('planContent'));
  }

  private call(call: Call, input: Json): void {
    const field = (name: string): string => stringOf(input[name]) ?? '';
    call.target = targetOf(call.tool, input, this.folder);
    call.folder = this.folder;
    this.openCalls.set(call.id, call);
    const task = taskAskedAbout(call.tool, input);
    if (task) this.askedAbout.set(call.id, task);
    if (call.tool === 'ExitPlanMode') this.keep('steering', call, 'plan', field('plan'));
    else if (call.tool === 'TaskUpdate') {
      this.keep('steering', call, 'task-subject', field('subject'), field('taskId'));
      this.keep('steering', call, 'task-status', field('status'), field('taskId'));
    } else if (call.tool === 'TodoWrite') {
      const lines = listOf(input.todos).filter(isObject).map(todoLine);
      this.keep('steering', call, 'tasks', lines.join('\n') || '(empty)');
    } else if (call.tool === 'Skill' || call.tool === 'SlashCommand') {
      const name = (field('skill') || field('command')).replace(/^\//, '');
      // Older clients do not say which call a skill's text answers.
      this.awaitedSkills.set(call.id, name).set('', name);
    }
  }

  private output(output: Output, part: Json, record: Json): void {
    const call = this.openCalls.get(output.callId);
    this.openCalls.delete(output.callId);
    const tool = call?.tool ?? '';
    const task = this.askedAbout.get(output.callId);
    this.askedAbout.delete(output.callId);
    // Most results hold nothing for a log, and are not worth a second look.
    const mayBeOfTask = task || (output.bytes < MAX_NOTICE_BYTES && call?.path === '');
    if (!output.isError && !output.reminderBytes && !mayBeOfTask && !TELLING_TOOLS.has(tool)) return;
    const cut = storedIn(record)?.results?.find(({ toolUseId }) => toolUseId === output.callId);
    const { text, reminders } = splitContent((cut ?? part).content);
    for (const { type, tool_name: name } of listOf(part.content).filter(isObject))
      if (type === 'tool_reference' && typeof name === 'string' && record.isSidechain !== true)
        this.loadedTools.add(name);
    if (task && showsEnd(tool, text, output.isError)) this.taskEnded(output, task);
    const backgroundId = taskStartedIn(text);
    if (backgroundId) output.backgroundId = detached(backgroundId);
    else if (output.isError) {
      const reason = REFUSAL.test(text) ? text.indexOf(REASON) : -1;
      if (REFUSAL.test(text)) output.refused = true;
      if (reason >= 0) this.keep('user', output, 'refusal', text.slice(reason + REASON.length), tool);
    } else if (tool === 'AskUserQuestion') {
      const answers =
        /^[^"]*?(?:answered your questions|have been answered): (.*?)(?:\. You can now continue [^"]*)?$/s;
      this.keep(
        'user',
        output,
        'answer',
        answers.exec(text)?.[1] ?? (text.startsWith('No response') ? '' : text),
      );
    } else if (tool === 'ExitPlanMode') {
      // The user may have edited the plan before approving it.
      const heading = APPROVED_PLAN.exec(text);
      if (heading) this.keep('steering', output, 'plan', text.slice(heading.index + heading[0].length));
    } else if (tool === 'TaskCreate') {
      const [, number, subject = ''] = /^Task #(\S+) created successfully: (.*)/s.exec(text) ?? [];
      this.keep('steering', output, 'task', subject, number);
    } else if (AGENT_TOOLS.has(tool)) {
      const usage = text.lastIndexOf('\n<usage>');
      this.keep('model', output, 'report', usage < 0 ? text : text.slice(0, usage), call?.target);
    } else if (tool === 'TaskOutput' && /^[^]{0,200}?<task_type>local_agent</.test(text))
      this.keep('model', output, 'report', inside(text, 'output'), call?.target);

    if (reminders.includes('The user sent') && mayHoldTypedWords(record))
      for (const [, typed] of reminders.matchAll(TYPED_IN_RESULT))
        this.spoken(output, 'typed', typed!, undefined);
  }
}

const textOf = (content: unknown): string =>
  stringOf(content) ??
  listOf(content)
    .flatMap((block) => stringOf(objectOf(block)?.text) ?? [])
    .join('\n');
