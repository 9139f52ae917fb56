import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { modelsFrom } from '../../api/prices.ts';
import { badUsage } from '../../base/errors.ts';
import { objectOf, type Json } from '../../base/json.ts';
import { statuslineOf } from '../../plugin/statusline.ts';
import { renderStatusline } from '../../report/statusline.ts';
import { defineCommand, json, prices } from '../options.ts';
import { report } from '../output.ts';

const SETTING = '"statusLine": {"type": "command", "command": "winnow statusline", "refreshInterval": 30}';

async function inputFromClient(): Promise<Json | undefined> {
  try {
    return isatty(0) ? undefined : objectOf(JSON.parse(await text(process.stdin)));
  } catch {
    return undefined;
  }
}

export const statusline = defineCommand({
  usage: 'statusline',
  summary: "Print a line for Claude Code's status line",
  options: { prices, json },
  examples: ['statusline < input.json'],
  async run(options) {
    const input = await inputFromClient();
    if (!input)
      throw badUsage(
        `statusline reads the JSON that Claude Code sends it. Add to its settings.json: ${SETTING}`,
      );
    const line = statuslineOf(input, modelsFrom(options), Date.now());
    report(options.json, line ?? {}, () => renderStatusline(line));
  },
});
