import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FIXTURES, scratch } from '../support/cli.js';
import { playOnMock } from '../support/play.js';
import { bash, edit, filler, stepsOf } from '../support/scripts.js';
import { launch } from './chromium.js';

const hostile = (name) => `</script></title>"><img src=${name} onerror=alert(1)><!--`;
const TOOL = '</script><img src=x>';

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

/** Opens a command's page, and checks what must hold of every page. */
async function open(args, width = 1200) {
  const path = join(home.root, `${++pages}.html`);
  const report = home.json([...args, '--html', path]);
  const url = pathToFileURL(path).href;
  const page = await browser.newPage({ viewport: { width, height: 900 }, offline: true });
  const events = [];
  page.on('request', (request) => events.push(request.url()));
  for (const name of ['console', 'pageerror', 'dialog'])
    page.on(name, (event) => events.push(`${name}: ${event.text?.() ?? event}`));
  await page.goto(url);
  const seen = await page.locator('body').evaluate((body) => ({
    text: body.innerText,
    overflows: body.parentElement.scrollWidth > body.parentElement.clientWidth,
    scripts: body.querySelectorAll('script').length,
    images: body.querySelectorAll('img').length,
    charts: JSON.parse(body.querySelector('#charts').textContent),
    // Axes and their labels are grey: only data has colour.
    coloured: [...body.querySelectorAll('canvas')].map((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((red, at) => at % 4 === 0 && data[at + 3] > 200 && Math.abs(red - data[at + 2]) > 50)
        .length;
    }),
  }));
  await page.close();
  expect(events).toEqual([url]);
  expect(seen).toMatchObject({ overflows: false, scripts: 2, images: 0 });
  expect(seen.coloured).toHaveLength(3);
  return { ...seen, report, html: readFileSync(path, 'utf8') };
}

test.each([1200, 360])('the demo draws its charts, %i pixels wide', async (width) => {
  const { coloured, text, charts, report } = await open(['replay', FIXTURES], width);
  expect(Math.min(...coloured)).toBeGreaterThan(100);
  expect(text).toContain(report.verdict[0].text);
  for (const { id } of report.policies) expect(text).toContain(id);
  const { touchedShare, netShare } = report.policies.find(({ id }) => id === 'auto');
  expect(charts[0].series[0].points).toContainEqual({
    x: 100 * touchedShare,
    y: 100 * netShare,
    label: 'auto',
  });
  expect(charts[1].bars.reduce((sum, { value }) => sum + value, 0)).toBeCloseTo(report.billUsd);
});

test.each([1200, 360])(
  'inspect draws a session, and foreign text stays text, %i pixels wide',
  async (width) => {
    const { coloured, text, charts, html, report } = await open(['inspect', session], width);
    expect(Math.min(...coloured)).toBeGreaterThan(100);
    expect(charts[0].series[0].points.map(({ y }) => y)).toEqual(
      report.turns.map((turn) => turn.contextTokens),
    );
    expect(text).toContain(hostile('title'));
    expect(charts[2].bars.map(({ name }) => name).join()).toContain(TOOL.slice(0, 15));
    expect(html).not.toContain('secret');
  },
);

test('replay keeps foreign text as text, and quotes no result or command', async () => {
  const { text, html } = await open(['replay', session]);
  expect(text).toContain(hostile('title'));
  expect(text).toContain(`Not priced: ${hostile('model')}`);
  expect(html).not.toContain('secret');
});

test('--explain adds the words that were needed, and no more', async () => {
  const { html } = await open(['replay', session, '--explain'], 360);
  expect(new Set(html.match(/secret\w+/g))).toEqual(new Set(['secretNameUsedLater']));
});

test('a replay that finds no requests still gives a sound page', async () => {
  const { text } = await open(['replay', session, '--until', '2020-01-01']);
  expect(text).toContain('0 requests');
  expect(text).not.toMatch(/NaN|undefined|Infinity/);
});
