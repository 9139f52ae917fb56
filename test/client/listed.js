// A project with one of each thing that the client lists: skills, agents and MCP servers, its own and a plugin's.

const SERVER = `
const name = process.argv[2];
const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name, version: '1' },
    instructions: name === 'mute' ? undefined : 'ADVICE_OF_' + name + ' ' + 'Ask politely. '.repeat(20),
  }),
  'tools/list': () => ({
    tools: ['find', 'count'].map((verb) => ({ name: verb + '_' + name, description: verb, inputSchema: { type: 'object' } })),
  }),
  'tools/call': () => ({ content: [{ type: 'text', text: 'None.' }] }),
};
require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: answers[method]?.(params) ?? {} }));
});`;

const described = (name) =>
  `---\nname: ${name}\ndescription: ABOUT_${name} ${'It does one small job. '.repeat(10)}\n---\nBODY_OF_${name}\n`;
const servers = (entries) =>
  JSON.stringify({
    mcpServers: Object.fromEntries(
      Object.entries(entries).map(([name, tag]) => [
        name,
        { command: process.execPath, args: ['server.cjs', tag] },
      ]),
    ),
  });

export const LISTED_FILES = {
  'server.cjs': SERVER,
  '.mcp.json': servers({ atlas: 'atlas', 'star.chart': 'stars', 'mute.one': 'mute', used: 'used' }),
  '.claude/settings.json': JSON.stringify({ enableAllProjectMcpServers: true }),
  '.claude/skills/bake/SKILL.md': described('bake'),
  '.claude/skills/brew/SKILL.md': described('brew'),
  '.claude/commands/farm/plough.md': described('plough').replace(/name:.*\n/, ''),
  '.claude/agents/scout.md': described('scout'),
  '.claude/agents/judge.md': described('judge'),
  'kit/.claude-plugin/plugin.json': JSON.stringify({ name: 'kit' }),
  'kit/.mcp.json': servers({ depot: 'depot' }),
  'kit/skills/weld/SKILL.md': described('weld'),
  'kit/agents/smith.md': described('smith'),
};
