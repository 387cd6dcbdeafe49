import { execSync } from 'node:child_process';
import { chromium } from 'playwright-core';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** A page that cannot leave this machine. `elsewhere` gets the addresses that it tried. */
export async function openChromium(timezoneId: string) {
  const executablePath = process.env.CHROMIUM ?? execSync('command -v chromium', { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: QUIET });
  const page = await browser.newPage({ viewport: { width: 1400, height: 860 }, timezoneId });
  const elsewhere: string[] = [];
  await page.route(
    ({ hostname }) => !['127.0.0.1', 'localhost'].includes(hostname),
    (route) => (elsewhere.push(route.request().url()), route.abort()),
  );
  return { browser, page, elsewhere };
}
