import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chores, listings, playAided, task } from '../savings/support.js';
import { FIXTURES, scratch } from '../support/cli.js';
import { playOnMock, toJsonl } from '../support/play.js';
import { bash, edit, filler, stepsOf } from '../support/scripts.js';
import { launch } from './chromium.js';

const hostile = (name) => `</script></title>"><img src=${name} onerror=alert(1)><!--`;
const TOOL = '</script><img src=x>';
const PHONE = { viewport: { width: 390, height: 800 } };
/** What is left of A4 between the page's margins, in CSS pixels. */
const PAPER = { viewport: { width: 688, height: 1017 }, media: 'print' };
const EVERYTHING = ['replay', FIXTURES, '--explain', '--sessions'];

const home = scratch();
let browser;
let session;
let pages = 0;

beforeAll(async () => {
  browser = await launch(home.env);
  const calls = [
    bash('cat secretCommand', `secretOutput secretNameUsedLater\n${filler('a', 20_000)}`),
    { name: TOOL, input: {}, result: filler('b', 9000) },
    bash('./step', 'ok'),
    edit('/src/a.ts', 'secretNameUsedLater'),
  ];
  const { records } = await playOnMock({ title: hostile('title'), steps: stepsOf(calls) });
  records.findLast(({ type }) => type === 'assistant').message.model = hostile('model');
  session = home.write(records);
});
afterAll(() => browser?.close());

/** Opens a command's page with everything unfolded, and checks what must hold of every page. */
async function open(args, { media, ...options } = {}) {
  const path = join(home.root, `${++pages}.html`);
  const report = home.json([...args, '--html', path]);
  const url = pathToFileURL(path).href;
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, offline: true, ...options });
  const events = [];
  page.on('request', (request) => events.push(request.url()));
  for (const name of ['console', 'pageerror', 'dialog'])
    page.on(name, (event) => events.push(`${name}: ${event.text?.() ?? event}`));
  await page.emulateMedia({ media });
  await page.goto(url);
  const seen = await page.locator('body').evaluate((body) => {
    for (const details of body.querySelectorAll('details')) details.open = true;
    const width = body.parentElement.clientWidth;
    const sticksOut = (element) => {
      const { left, right } = element.getBoundingClientRect();
      return (
        left < 0 ||
        right > width + 0.5 ||
        (element.matches('td, code') && element.scrollWidth > element.clientWidth + 1)
      );
    };
    return {
      text: body.innerText,
      cutOff: [...body.querySelectorAll('*')]
        .filter(sticksOut)
        .map((element) => element.outerHTML.slice(0, 80)),
      scripts: body.querySelectorAll('script').length,
      images: body.querySelectorAll('img').length,
    };
  });
  expect(events).toEqual([url]);
  expect(seen).toMatchObject({ cutOff: [], scripts: 1, images: 0 });
  expect(seen.text).not.toMatch(/NaN|undefined|Infinity/);
  return { page, text: seen.text, report, html: readFileSync(path, 'utf8') };
}

const dollars = (usd) => `$${usd.toFixed(2)}`;

/** The page's background, and the lowest contrast of any text with what is behind it. */
const colours = (page) =>
  page.locator('body').evaluate((body) => {
    const styleOf = (element) => body.ownerDocument.defaultView.getComputedStyle(element);
    const luminance = (colour) => {
      const [red, green, blue] = colour.match(/[\d.]+/g).map((value) => (value / 255) ** 2.2);
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    };
    const behind = (element) => {
      const { backgroundColor } = styleOf(element);
      return backgroundColor === 'rgba(0, 0, 0, 0)'
        ? behind(element.parentElement)
        : luminance(backgroundColor);
    };
    const contrasts = [...body.querySelectorAll('h1, p, b, td, th, small, dd, code, button, span, text')].map(
      (element) => {
        const ink = luminance(styleOf(element)[element.matches('text') ? 'fill' : 'color']);
        return (Math.max(ink, behind(element)) + 0.05) / (Math.min(ink, behind(element)) + 0.05);
      },
    );
    return { background: behind(body), contrast: Math.min(...contrasts) };
  });

test('every bar has its figure as text, and a length to match', async () => {
  const { page, text, report } = await open(['replay', FIXTURES]);
  for (const { detail } of report.verdict) expect(text).toContain(detail);
  for (const { id } of report.policies) expect(text).toContain(id);
  const rows = await page
    .locator('.bars')
    .first()
    .locator('li')
    .evaluateAll((all) =>
      all.map((row) => [row.innerText, row.querySelector('i').getBoundingClientRect().width]),
    );
  const kinds = report.spendByKind.filter(({ usd }) => usd > 0.01);
  expect(kinds.length).toBeGreaterThan(4);
  for (const [index, { usd, description }] of kinds.entries()) {
    expect(rows[index][0]).toContain(dollars(usd));
    expect(rows[index][0]).toContain(description);
    expect(rows[index][1] / rows[0][1]).toBeCloseTo(usd / kinds[0].usd, 1);
  }
});

test('a costly session opens to its curve, with its misses marked', async () => {
  const { page, report } = await open(['replay', FIXTURES]);
  await page.reload();
  const story = report.costlySessions.find(({ curve }) => curve.marks.length > 0);
  const details = page.locator('details', { hasText: story.id.slice(0, 8) });
  expect(await details.locator('figure').isVisible()).toBe(false);
  await details.locator('summary').click();
  expect(await details.locator('figure').isVisible()).toBe(true);
  expect(await details.locator('.mark').count()).toBe(story.curve.marks.length);
  expect(await details.innerText()).toContain(dollars(story.spendByKind[0].usd));
});

test('a button copies its command', async () => {
  const { page, report } = await open(['replay', FIXTURES], {
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  await page.getByRole('button', { name: 'Copy' }).first().click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(report.verdict[0].commands[0]);
});

test('on a phone, a name and its labelled figures are on the screen together', async () => {
  const { page } = await open(EVERYTHING, PHONE);
  const cells = await page
    .locator('tr', { hasText: 'compact-200k' })
    .first()
    .locator('td')
    .evaluateAll((all) =>
      all.map((cell) => ({
        top: cell.getBoundingClientRect().top,
        label: cell.ownerDocument.defaultView.getComputedStyle(cell, '::before').content,
      })),
    );
  expect(cells.slice(2).map(({ label }) => label)).toEqual(['"Saves"', '"Of bill"', '"Risk"']);
  expect(cells.at(-1).top - cells[0].top).toBeLessThan(200);
});

test('on A4 nothing is cut off, tables stay tables, and the ink is dark whatever the screen', async () => {
  const { page } = await open(EVERYTHING, { ...PAPER, colorScheme: 'dark' });
  expect(await page.locator('th', { hasText: 'Risk' }).first().isVisible()).toBe(true);
  expect(await page.locator('button').first().isVisible()).toBe(false);
  expect((await colours(page)).background).toBeCloseTo(1);
});

test.each([
  ['light', 1],
  ['dark', 0],
])('all text can be read in %s mode', async (colorScheme, background) => {
  const seen = await colours((await open(EVERYTHING, { colorScheme })).page);
  expect(seen.background).toBeCloseTo(background, 1);
  expect(seen.contrast).toBeGreaterThan(4.5);
});

test.each([
  ['a desk', {}],
  ['a phone', PHONE],
  ['paper', PAPER],
])('inspect says what the terminal says, and foreign text stays text, on %s', async (_, where) => {
  const { text, html } = await open(['inspect', session], where);
  for (const foreign of [hostile('title'), hostile('model'), TOOL]) expect(text).toContain(foreign);
  const amounts = home.run(['inspect', session]).stdout.match(/\$[\d.]*\d/g);
  expect(amounts.length).toBeGreaterThan(4);
  for (const amount of amounts) expect(text).toContain(amount);
  expect(html).not.toContain('secret');
});

test('inspect charts the whole bill, over compactions and with subagents', async () => {
  const sessionId = '00000007-0000-4000-8000-000000000000';
  const steps = stepsOf([bash('./a', filler('a', 90_000)), bash('./b', 'ok')]);
  steps.at(-2).compact = 'A summary.';
  const main = await playOnMock({ sessionId, steps });
  const agent = await playOnMock({ sessionId, agentId: 'a1', steps: [{ prompt: 'Look.' }] });
  home.write(agent.records, `${sessionId}/subagents/agent-a1.jsonl`);
  const { text } = await open(['inspect', home.write(main.records)]);
  const total = dollars(main.api.billUsd() + agent.api.billUsd());
  expect(text).toContain(`${total} at API list prices`);
  expect(text).toContain(`${total} at the last`);
  expect(text).toContain('compaction by Claude Code');
});

test('a model with no price gets a warning, not $0.00', async () => {
  const { records } = await playOnMock({ steps: stepsOf([]) });
  const path = home.write(toJsonl(records).replaceAll('claude-opus-4-6', 'acme-1'), 'unpriced.jsonl');
  for (const command of ['inspect', 'replay']) {
    const { text } = await open([command, path]);
    expect(text).toMatch(/Not priced.*acme-1/);
    expect(text).not.toContain('$');
  }
});

test('replay keeps foreign text as text, and quotes no result or command', async () => {
  const { text, html } = await open(['replay', session], PHONE);
  for (const foreign of [hostile('title'), hostile('model'), TOOL]) expect(text).toContain(foreign);
  expect(html).not.toContain('secret');
});

test('--explain adds the words that were needed, and no more', async () => {
  const { html } = await open(['replay', session, '--explain'], PHONE);
  expect(new Set(html.match(/secret\w+/g))).toEqual(new Set(['secretNameUsedLater']));
});

test('evidence is grouped by option, and capped', async () => {
  const { page, report } = await open(EVERYTHING);
  const count = report.evidence.filter(({ policy }) => policy === 'filter').length;
  const group = page.locator('details', { hasText: /^filter \d+ of/ });
  expect(await group.innerText()).toContain(`Examples: 6 of ${count}`);
  expect(await group.locator('table').last().locator('tbody tr').count()).toBe(6);
});

test('an empty period says so, and draws nothing', async () => {
  const { page, text } = await open(['replay', session, '--until', '2020-01-01']);
  expect(text).toMatch(/No billed requests[^]*2020-01-0/);
  expect(await page.locator('svg, table, .bars').count()).toBe(0);
});

test('savings fits a desk, a phone and paper, and its title stays text', async () => {
  const steps = [...task(listings('a', 10)), ...task(chores(8)), ...task(chores(30), { before: 'plugin' })];
  const { records } = await playAided({ title: hostile('title'), steps });
  const path = join(home.root, 'folded.jsonl');
  writeFileSync(path, toJsonl(records));
  for (const where of [{}, PHONE, PAPER]) {
    const { text } = await open(['savings', path], where);
    expect(text).toMatch(/so it saved \$0\.\d\d/);
    expect(text).toContain(hostile('title'));
  }
});
