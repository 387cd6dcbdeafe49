import { readdirSync, readFileSync } from 'node:fs';
import { HENDELSE_STATUSES, UTFALL } from '../../src/domain/abonnent/hendelse';
import { version } from '../../package.json';
import { behandlingEvent, openFor } from '../support/behandlinger';
import { openJfr } from '../support/journalposter';
import { utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld } from '../support/world';

test.each(readdirSync('test/fixtures'))(
  'the database of release %s opens whole, and its unfinished work is finished',
  async (release) => {
    const env = { FLOWS: 'abonnent,arbeidsflyt', IDENT_HASH_KEY: 'k'.repeat(32), SWEEP_INTERVAL: 'PT1S' };
    const world = await startWorld({ replicas: 0, env, soknader: true });
    const { sql, sim } = world;
    try {
      await sql(readFileSync(`test/fixtures/${release}/database.sql`, 'utf8'));
      // flow-state-upgrade.test.ts follows what becomes of the flows' own rows.
      const tables = await sql(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('migrasjon', 'innboks', 'flyt', 'kafka_gruppe')",
      );
      const contents = () =>
        Promise.all(
          tables.map(({ tablename }) =>
            sql(`SELECT * FROM ${tablename} t WHERE t::text NOT LIKE '(FOERSTE_START_%' ORDER BY 1, 2`),
          ),
        );
      // These have become rows, or have been mended. deliveries-upgrade.test.ts follows them.
      const moved = [
        'mulig_sendt',
        'egen_sending',
        'sist_forsoekt',
        'meldt_til',
        'registrert_for',
        'leveranser',
        'importert_som',
        // arbeidsflyt-upgrade.test.ts follows this one.
        'tilstand',
        // This one is dropped. It only told intake to ignore the event about a JFR of our own, which does no harm.
        'egen',
      ];
      const before = (await contents()).map((rows) =>
        rows.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => !moved.includes(name)))),
      );
      const waiting = () =>
        sql(
          `SELECT id, mottaker, status, payload, melding FROM innboks WHERE status IN ('NY', 'TATT', 'PAUSET') ORDER BY id`,
        );
      const waited = await waiting();
      await world.db.migrate();
      expect([await contents(), await waiting()]).toMatchObject([before, waited]);

      const hendelser = await sql('SELECT * FROM inngaaende_hendelse');
      const states = [...new Set(hendelser.flatMap(({ status, utfall }) => [status, utfall]))];
      const known = [...HENDELSE_STATUSES, ...UTFALL, null];
      // An older release has only the states that there were then, and all of those must still be known.
      expect(known).toEqual(expect.arrayContaining(states));
      expect(states).toEqual(expect.arrayContaining(release === version ? known : [...HENDELSE_STATUSES]));
      expect(await sql('SELECT DISTINCT status FROM innboks')).toHaveLength(4);
      const corrected = hendelser.filter(({ venter_paa }) => venter_paa === 'ETTERFOELGER');
      const unfinished = hendelser.filter((row) => !row.utfall && !corrected.includes(row));
      for (const { payload } of unfinished)
        sim.folk.put({ fnr: payload.personidenter[0], doedsfall: [{ doedsdato: payload.dato }] });

      const hasSoknader = tables.some(({ tablename }) => tablename === 'behandling');
      behandlingEvent(sim, 2600015);

      await world.startReplica({ TOPIC_JOURNALPOST: 'journalpost' });
      for (const { hendelse_id, utfall } of hendelser) {
        const { sendt } = (await world.drift(`/hendelser/${hendelse_id}/innhold`)).body;
        if (utfall === 'SENDT') expect(sendt).toMatchObject([{ hendelse: { id: `FØDSEL_${hendelse_id}` } }]);
        expect((await world.drift(`/hendelser/${hendelse_id}`)).body).toMatchObject({
          hendelseId: hendelse_id,
          utfall,
        });
      }
      const alone = unfinished.find(({ tidligere_hendelse_id }) => !tidligere_hendelse_id);
      expect(
        (await world.drift('/hendelser/soek', { ident: alone.payload.personidenter[0] })).body.total,
      ).toBe(1);
      expect((await world.drift('/journalposter/BID-30000003')).body).toMatchObject({ stoppet: true });

      for (const flyt of ['abonnent', 'arbeidsflyt']) await world.drift(`/flyter/${flyt}/fortsett`, {});
      await world.drift('/dead-letters/proev-igjen', { filter: { retry: true }, dryRun: false });
      await until(() =>
        unfinished.every(
          ({ hendelse_id, levering }) =>
            `DØD_${hendelse_id}${levering > 1 ? `_${levering}` : ''}` in sim.state.fpsak,
        ),
      );
      for (const { hendelse_id } of corrected) expect(await utfallOf(world, hendelse_id)).toBe('ERSTATTET');
      await until(() => [1, 2, 3, 4].every((n) => openJfr(sim, `JOARK-50000000${n}`).length === 1));
      if (hasSoknader) {
        expect((await world.drift('/behandlinger/behandling-2600014')).body).toMatchObject({ stoppet: true });
        await until(() => openFor(sim, 2600015).length === 1);
      }
    } finally {
      await world.stop();
    }
  },
);
