// Makes docs/demo.png, the top of the demo's replay page: node build.js && node test/browser/screenshot.js
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FIXTURES, ROOT, scratch } from '../support/cli.js';
import { launch } from './chromium.js';

const WIDTH = 1180;

const home = scratch();
const browser = await launch(home.env);
try {
  home.json(['replay', FIXTURES, '--html', 'demo.html']);
  const page = await browser.newPage({ viewport: { width: WIDTH, height: 900 } });
  await page.goto(pathToFileURL(join(home.root, 'demo.html')).href);
  const { y, height } = await page.locator('.bars').first().boundingBox();
  await page.screenshot({
    path: join(ROOT, 'docs/demo.png'),
    fullPage: true,
    clip: { x: 0, y: 0, width: WIDTH, height: y + height + 16 },
  });
} finally {
  await browser.close();
  rmSync(home.root, { recursive: true });
}
