import type { Browser, Page } from 'playwright-core';
import { SimPopulation } from '../../src/local/simulator/folk';
import { Database } from '../../src/store/database';
import { devPlace } from '../support/dev';
import { kcat } from '../support/kcat';
import { daysAgo } from '../support/personhendelser';
import { until } from '../support/until';
import { openChromium } from './chromium';

export const DESKTOP = { width: 1400, height: 860 };
export const PHONE = { width: 360, height: 720 };

/** `npm start`, with its page open in Chromium at each test. Call it once, at the top of a test file. */
export function onTheDriftPage() {
  let place: Awaited<ReturnType<typeof devPlace>>;
  let browser: Browser;
  let elsewhere: string[];
  const [addresses, complaints, used] = [[] as string[], [] as string[], [] as string[]];
  const folk = new SimPopulation({});
  // The samples have taken the first numbers.
  const people = Array.from({ length: 500 }, () => folk.put().fnr).slice(50);

  beforeAll(async () => {
    place = await devPlace();
    const rates = { PDL_MAX_PER_SECOND: '200', FPSAK_MAX_PER_SECOND: '200' };
    const run = await place.start([], { RETRY_INITIAL_DELAY: 'PT10M', ...rates });
    const opened = await openChromium('Pacific/Honolulu');
    ({ browser, elsewhere } = opened);
    const { page } = opened;
    const db = new Database({ url: /postgresql:\S+/.exec(run.output)![0] });
    Object.assign(here, {
      page,
      db,
      output: run.output,
      token: run.token,
      link: /http:\S+/.exec(run.output)![0],
    });
    page.on('request', (request) => addresses.push(request.url()));
    page.on('framenavigated', (frame) => addresses.push(frame.url()));
    page.on('pageerror', ({ message }) => complaints.push(message));
    page.on(
      'console',
      (line) => /Content.Security|Trusted/.test(line.text()) && complaints.push(line.text()),
    );
  });
  beforeEach(async () => {
    await here.page.goto('about:blank');
    await here.page.setViewportSize(DESKTOP);
    await here.page.goto(here.link);
  });
  // So that one failing test does not fail the rest.
  afterEach(async () => {
    for (const flyt of ['abonnent', 'arbeidsflyt']) await here.drift(`/flyter/${flyt}/fortsett`, {});
  });
  // What must hold whatever is done on the page.
  afterEach(() => {
    const digits = addresses.map((address) => decodeURIComponent(address).replace(/\D/g, ''));
    expect(used.filter((fnr) => digits.some((address) => address.includes(fnr)))).toEqual([]);
    expect([elsewhere, complaints]).toEqual([[], []]);
  });
  afterAll(async () => {
    await Promise.all([browser?.close(), here.db?.close()]);
    await place.remove();
  });

  const here = {
    page: undefined as unknown as Page,
    db: undefined as unknown as Database,
    link: '',
    output: '',
    token: '',
    addresses,

    somebody: () => (used.push(people.pop()!), used.at(-1)!),
    async simulator(method: string, path: string, body?: object) {
      const response = await fetch(place.simulator + path, { method, body: JSON.stringify(body) });
      return JSON.parse((await response.text()) || '{}');
    },
    /** What a colleague does meanwhile. */
    async drift(path: string, body: object) {
      const init = {
        method: 'POST',
        headers: { Authorization: `Bearer ${here.token}` },
        body: JSON.stringify(body),
      };
      expect((await fetch(`${place.api}/api/drift${path}`, init)).ok).toBe(true);
    },
    produce: (topic: string, value: string) => kcat(`127.0.0.1:${place.env.DEV_KAFKA_PORT}`, topic, value),
    happen: async (event: object): Promise<string> =>
      (await here.simulator('POST', '/rest/api/pdl/leesah', { endringstype: 'OPPRETTET', ...event }))
        .hendelseId,
    die: (fnr: string) => here.happen({ type: 'dødshendelse', fnr, doedsdato: daysAgo(1) }),
    inFpSak: async (id: string) =>
      (await here.simulator('GET', '/simulator/fpsak')).filter((told) => told.id.includes(id)),
    /** Waits until all these events meet an SQL condition. */
    allAre: (ids: string[], condition: string) =>
      until(async () => {
        const query = `SELECT FROM inngaaende_hendelse WHERE hendelse_id = ANY($1) AND ${condition}`;
        return (await here.db.sql(query, [ids])).length === ids.length;
      }),

    text: () => here.page.locator('main').innerText(),
    shows: (text: string | RegExp, timeout = 40_000) =>
      here.page.locator('main').getByText(text).filter({ visible: true }).first().waitFor({ timeout }),
    click: (name: string | RegExp, role: 'button' | 'link' | 'radio' = 'button') =>
      here.page.getByRole(role, { name }).first().click(),
    fill: (label: string, text: string) =>
      here.page.getByLabel(label).and(here.page.locator('input, textarea')).fill(text),
    choose: (name: string, label: string) =>
      here.page.getByLabel(name, { exact: true }).selectOption({ label }),
    async search(text: string) {
      await here.page.getByRole('searchbox').fill(text);
      await here.page.keyboard.press('Enter');
    },
    async act(name: string, begrunnelse: string) {
      await here.click(name);
      const dialog = here.page.getByRole('dialog');
      await dialog.getByLabel('Begrunnelse').fill(begrunnelse);
      await dialog.getByRole('button', { name: 'Confirm' }).click();
      await dialog.waitFor({ state: 'detached' });
    },
    /** Checks that what is shown fits a phone. With SCREENSHOTS, it is saved at both widths. */
    async look(name: string) {
      const { page } = here;
      const before = page.viewportSize()!;
      for (const [size, suffix] of [
        [DESKTOP, ''],
        [PHONE, '-phone'],
      ] as const) {
        await page.setViewportSize(size);
        const overflowing = await page.evaluate(
          "[document.documentElement, ...document.querySelectorAll('section, dialog')].filter((one) => one.scrollWidth > one.clientWidth).length",
        );
        if (process.env.SCREENSHOTS)
          await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}${suffix}.png`, fullPage: true });
        expect([name + suffix, overflowing]).toEqual([name + suffix, 0]);
      }
      await page.setViewportSize(before);
    },
  };
  return here;
}
