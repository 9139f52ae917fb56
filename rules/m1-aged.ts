import { NEVER, type Call } from '../lib/engine/conversation.ts';
import type { Rule } from '../lib/engine/rule.ts';

/** The user's answers, plans, task lists, loaded skills and tools, and subagents' reports. */
const STEERING_TOOL =
  /^(?:AskUserQuestion|(?:Enter|Exit)PlanMode|exit_plan_mode|Todo\w+|Task\w*|Agent\w*|Workflow|SendMessage|Report\w+|Skill|SlashCommand|ToolSearch)$/;
const STEERING_FILE =
  /(?:^|[\\/])(?:(?:plans|skills|memory)[\\/].*\.md|tasks[\\/].*\.output|(?:SKILL|CLAUDE|AGENTS|PLAN|TODO)\.md)$/i;

const steers = ({ tool, path, command }: Call): boolean =>
  STEERING_TOOL.test(tool) ||
  (tool === 'Read' && STEERING_FILE.test(path)) ||
  command.some((word) => STEERING_FILE.test(word));

/** A result of any tool, once it is older than `age` requests. */
export const aged: Rule = {
  id: 'M1',
  name: 'aged',
  description: 'Takes any old result, except those that steer the work, such as plans and answers.',
  takesAge: true,
  marks: (results, { age }) => results.map(({ call, turn }) => (steers(call) ? NEVER : turn + age + 1)),
};
