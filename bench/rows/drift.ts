import { setTimeout } from 'node:timers/promises';
import { createIdentHasher } from '../../src/store/abonnent/ident-hash';
import { openChromium } from '../../test/ops/chromium';
import { daysAgo } from '../../test/support/personhendelser';
import { until } from '../../test/support/until';
import type { World } from '../../test/support/world';
import { cleanUp, type Line, median, number, progress, residentMb, service, spread } from '../measure';

const [ROWS, CHUNK] = [500_000, 50_000];
const FNR = '15812650189';

/** One event a minute and a half, back in time. The newest 3,000 are unfinished, and ten weeks have their payload. */
const FILL = `
  INSERT INTO inngaaende_hendelse (hendelse_id, type, endringstype, opprettet, kafka_offset, mottatt, bare_lenke, status,
    status_siden, utfall, neste_kjoering, siste_feil, payload, person_hasher, foreldre_hasher)
  SELECT gen_random_uuid(), (ARRAY['FOEDSEL', 'FOEDSEL', 'DOED', 'UTFLYTTING'])[1 + n % 4], 'OPPRETTET', at, n, at, false,
    CASE WHEN n <= 3000 THEN 'MOTTATT' ELSE 'HAANDTERT' END, at,
    CASE WHEN n > 3000 THEN (ARRAY['SENDT', 'INGEN_SAK', 'INGEN_SAK', 'INGEN_SAK', 'IKKE_RELEVANT'])[1 + n % 5] END,
    now() + CASE WHEN n % 10 = 0 THEN interval '-1 day' ELSE '1 day' END, CASE WHEN n <= 300 THEN 'PDL_HTTP_503' END,
    CASE WHEN n <= 70000 THEN jsonb_build_object('personidenter', ARRAY['${FNR}', '99${FNR}'], 'rest', repeat('x', 180)) END,
    ARRAY[left(md5('a' || n), 20), CASE WHEN n % 100000 = 0 THEN $3 ELSE left(md5('b' || n), 20) END],
    CASE WHEN n % 4 < 2 THEN ARRAY[left(md5('c' || n), 20), left(md5('d' || n), 20)] ELSE '{}' END
  FROM generate_series($1::int, $2::int) n, LATERAL (SELECT now() - n * interval '90 seconds' AS at) receipt`;

/** In Chromium with an empty cache: from asking for the page until it shows its verdict. */
async function firstScreen(world: World): Promise<Line> {
  const { browser } = await openChromium('Europe/Oslo');
  cleanUp.push(() => browser.close());
  const extraHTTPHeaders = { Authorization: `Bearer ${await world.sim.entra.driftToken()}` };
  const times: number[] = [];
  for (let run = 0; run <= 5; run++) {
    const page = await browser.newPage({ extraHTTPHeaders });
    await page.addInitScript(
      "new MutationObserver(() => document.querySelector('.chart') && (window.shownAt ??= performance.now())).observe(document, { childList: true, subtree: true })",
    );
    // The browser needs a moment to finish making a page, which is not the service's time.
    await setTimeout(1000);
    await page.goto(`${world.url()}/drift`, { waitUntil: 'commit' });
    await setTimeout(1000);
    if (run > 0) times.push(await until(() => page.evaluate<number>('window.shownAt')));
    await page.close();
  }
  return {
    work: "The page's first screen, 500,000 rows",
    ours: spread(times, ' ms'),
    target: '≤ 300 ms',
    met: median(times) <= 300,
  };
}

/** The service's highest resident memory while it streams the file, for 500,000 rows and for 5,000. */
async function csvMemory(world: World): Promise<Line> {
  const headers = { Authorization: `Bearer ${await world.sim.entra.driftToken()}`, Accept: 'text/csv' };
  async function peakMb(rows: number): Promise<number> {
    const fra = new Date(Date.now() - (rows + 100) * 90_000).toISOString();
    const response = await fetch(`${world.url()}/api/drift/hendelser?fra=${fra}`, { headers });
    if (!response.ok) throw new Error('The CSV failed');
    const samples: number[] = [];
    const sample = () => samples.push(residentMb(world.replicas[0].pid));
    const timer = setInterval(sample, 100);
    await response.body!.pipeTo(new WritableStream()).finally(() => clearInterval(timer));
    sample();
    return Math.max(...samples);
  }
  const [small, large] = [Math.max(await peakMb(5000), await peakMb(5000)), await peakMb(ROWS)];
  return {
    work: 'Peak memory for a CSV of 500,000 rows',
    ours: `${number(large)} MB, against ${number(small)} MB for 5,000`,
    target: '≤ 1.2 × that of 5,000',
    met: large <= 1.2 * small,
  };
}

export async function drift(): Promise<Line[]> {
  const world = await service({ SWEEP_INTERVAL: 'PT1H' });
  const [hash] = createIdentHasher(world.settings.IDENT_HASH_KEY!)([FNR]);
  for (let from = 1; from < ROWS; from += CHUNK) await world.sql(FILL, [from, from + CHUNK - 1, hash]);
  // What autovacuum has done long before a real table is this large.
  await world.sql('VACUUM ANALYZE inngaaende_hendelse');
  progress('500,000 rows are in place');

  const filters = [
    '',
    'status=HAANDTERT',
    'status=MOTTATT',
    'utfall=INGEN_SAK',
    'utfall=FORKASTET',
    'type=DOED',
    'type=DOEDFOEDSEL',
  ].concat([
    'feiler=true',
    'feiler=false',
    'uferdig=true',
    'uferdig=false',
    `ferdigFra=${daysAgo(2)}&ferdigTil=${daysAgo(1)}`,
    `nesteFra=${daysAgo(0)}`,
    'sisteUtfall=FORKASTET',
    'haddeId=true',
    'kortId=1f2e6745',
    'forfalt=true',
    'forfalt=false',
    `type=FOEDSEL&utfall=SENDT&fra=${daysAgo(400)}&til=${daysAgo(30)}`,
  ]);
  const requests: Record<string, (() => Promise<{ status: number }>)[]> = {
    Overview: [() => world.drift('/oversikt')],
    [`Slowest of ${filters.length} lists`]: filters.map(
      (filter) => () => world.drift(`/hendelser?${filter}`),
    ),
    'Search by person': [() => world.drift('/hendelser/soek', { ident: FNR })],
    'Metrics scrape': [
      () =>
        fetch(`${world.url()}/internal/metrics`).then(async (response) => (await response.text(), response)),
    ],
  };

  const lines: Line[] = [];
  for (const [name, variants] of Object.entries(requests)) {
    let slowest = [0];
    for (const [i, request] of variants.entries()) {
      const times: number[] = [];
      for (let run = 0; run <= 3; run++) {
        const start = performance.now();
        if ((await request()).status !== 200) throw new Error(`${name} failed`);
        if (run > 0) times.push(performance.now() - start);
      }
      progress(`${variants.length > 1 ? `?${filters[i]}` : name}: ${spread(times, ' ms')}`);
      if (median(times) > median(slowest)) slowest = times;
    }
    lines.push({
      work: `${name}, 500,000 rows`,
      ours: spread(slowest, ' ms'),
      target: '≤ 200 ms',
      met: median(slowest) <= 200,
    });
  }
  return [...lines, await csvMemory(world), await firstScreen(world)];
}
