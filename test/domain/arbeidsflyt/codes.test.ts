// Bidrag's code lists, from a message on the topic to the oppgave that a caseworker sees.

import * as codes from '../../../src/domain/arbeidsflyt/behandling/codes';
import { isClosedSoknadLine, lineNeedsOppgave } from '../../../src/domain/arbeidsflyt/behandling/event';
import { newSoknadsoppgave } from '../../../src/domain/arbeidsflyt/behandling/soknadsoppgave';
import { parseBehandlingHendelse } from '../../../src/ingest/arbeidsflyt/behandling-hendelse';
import { behandlingMessage, linje } from '../../support/behandlinger';

const MOTTATT = '2026-01-01';
const [BM, BP] = ['01817000001', '01817000002'];

const read = (fields: object) =>
  parseBehandlingHendelse(behandlingMessage(1, { mottattDato: MOTTATT, barn: [linje(1, fields)] })).melding
    .linjer[0];

async function oppgaveFor(fields: object) {
  const line = read(fields);
  const context = {
    now: new Date(0),
    roller: async () => ({ bm: BM, bp: BP }),
    isEnhetActive: async () => true,
  };
  const del = { soknadsid: 1, sak: '1', linjer: [line], tid: 0 };
  const { oppgave } = await newSoknadsoppgave(
    { soknad: {}, part: del, answer: null },
    line,
    context as never,
  );
  const days = (Date.parse(oppgave.fristFerdigstillelse!) - Date.parse(MOTTATT)) / 86_400_000;
  return { ...oppgave, days, label: oppgave.beskrivelse.split('\r\n')[1] };
}

const STATUSES = {
  'needs an oppgave': [
    ...['UNDER_BEHANDLING', 'ERKLÆRING_SENDT_REKOMMANDERT', 'HJEMSENDT_TIL_TK', 'INGEN_HENDELSE'],
    ...['OVERFØRT_KLAGE_OG_ANKE', 'OVERFØRT_RTV', 'FOLKEHELSEINSTITUTTET', 'SENDT_NAV_FARSKAPSENHET'],
    ...['STEVNING_SENDT_TINGRETTEN', 'SENDT_UTLANDET', 'SENDT_UTENRIKSSTASJON'],
  ],
  'is closed, and needs an oppgave': ['MIDLERTIDLIG_VEDTAK'],
  'is open, and needs none': ['FAR_UKJENT'],
  'is closed': [
    ...['VEDTAK_FATTET', 'TRUKKET', 'FEILREGISTRERT', 'AVVIST', 'DØMT_AVSLUTTET', 'ERKJENT_AVSLUTTET'],
    ...['VEDTAK_FATTET_ETTER_MIDLERTIDLIG_VEDTAK', 'UNNTAS_KLAGE', 'G4', 'SENDT_UTLANDET_LUKKET'],
  ],
};

describe.each(Object.entries(STATUSES))('a line %s', (meaning, statuses) => {
  test.each(statuses)('when its status is %s', (status) => {
    expect([lineNeedsOppgave(read({ status })), isClosedSoknadLine(read({ status }))]).toEqual([
      meaning.includes('needs an oppgave'),
      meaning.includes('is closed'),
    ]);
  });
});

const TYPES = [
  ['SØKNAD', 'Søknad', 85],
  ['ENDRING', 'Endring', 100],
  ['EGET_TILTAK', 'Eget tiltak', 100],
  ['INNKREVINGSGRUNNLAG', 'Innkr.grunnlag', 100],
  ['FORHOLDSMESSIG_FORDELING', 'Forholdsmessig fordeling', 100],
  ['ALDERSJUSTERING', 'Aldersjustering', 100],
  ['INDEKSREGULERING', 'Indeksregulering', 100],
  ['KORRIGERING', 'Korrigering', 100],
  ['KONVERTERING', 'Konvertering', 100],
  ['OPPHØR', 'Opphør', 100],
  ['PRIVAT_AVTALE', 'Privat avtale', 100],
  ['MÅNEDLIG_PÅLOP', 'Månedlig påløp', 100],
  ['BEGRENSET_REVURDERING', 'Begr.revurd.', 100],
  ['REVURDERING', 'Revurdering', 100],
  ['OPPJUSTERT_FORSKUDD', 'Oppjust forsk', 100],
  ['KLAGE', 'Klage', 180],
  ['KLAGE_BEGRENSET_SATS', 'Klage begr sats', 180],
  ['FØLGER_KLAGE', 'Følger klage', 180],
  ['FORHOLDSMESSIG_FORDELING_KLAGE', 'Forholdsmessig fordeling klage', 180],
  ['OMGJØRING', 'Omgjøring eget tiltak', 180],
  ['OMGJØRING_BEGRENSET_SATS', 'Omgjøring begr sats', 180],
  ['PARAGRAF_35_C', '§ 35c', 180],
  ['PARAGRAF_35_C_BEGRENSET_SATS', '§ 35c begrenset sats', 180],
] as const;

test.each(TYPES)(
  'a bidrag of type %s is labelled %s, and has %i days',
  async (behandlingstype, label, days) => {
    expect(await oppgaveFor({ behandlingstype })).toMatchObject({
      label: `${label} - Bidrag,innkreving`,
      days,
    });
  },
);

const TEMAER: [code: string, label: string, withInnkreving?: string][] = [
  ['BIDRAG', 'Bidrag', 'Bidrag,innkreving'],
  ['BIDRAG_18_ÅR', '18 år', '18 år, innkreving'],
  ['SÆRBIDRAG', 'Særtilskudd', 'Særtilskudd,innkreving'],
  ['TILLEGGSBIDRAG', 'Tilleggsbidrag', 'Tilleggsbidrag,innkreving'],
  ['BIDRAG_PLUSS_TILLEGGSBIDRAG', 'Bidrag,tilleggsb', 'Bidrag,tilleggsb,innkreving'],
  ['BIDRAG_18_ÅR_PLUSS_TILLEGGSBIDRAG', '18 år, tilleggsb.', '18 år, tilleggsb,innkreving'],
  ['EKTEFELLEBIDRAG', 'Ektefellebidrag u/innkr', 'Ektefellebidrag m/innkr'],
  ['AVSKRIVNING', 'Avskrivning direkte betalt'],
  ['FARSSKAP', 'Farskap'],
  ['MORSSKAP', 'Morskap'],
  ['OPPFOSTRINGSBIDRAG', 'Oppfostringsbidrag,innkreving'],
  ['TILBAKEKREVING_ETTERGIVELSE', 'Tilbakekr,ettergivelse'],
  ['TILBAKEKREVING_BIDRAG', 'Tilbakekr,bidrag'],
  ['DIREKTE_OPPGJØR', 'Direkte oppgjør'],
  ['ETTERGIVELSE', 'Ettergivelse'],
  ['ERSTATNING', 'Erstatning'],
  ['KUNNSKAP_OM_BIOLOGISK_FAR', 'Kunnskap om biologisk far'],
  ['FORSKUDD', 'Forskudd'],
  ['GEBYR', 'Gebyr'],
  ['INNKREVING', 'Innkreving'],
  ['MOTREGNING', 'Motregning'],
  ['REFUSJON_BIDRAG', 'Refusjon bidrag'],
  ['REISEKOSTNADER', 'Reisekostnader'],
  ['SAKSOMKOSTNINGER', 'Saksomkostninger'],
  ['TILBAKEKREVING', 'Tilbakekreving'],
];

test.each(TEMAER.map(([code, label, withInnkreving = label]) => [code, label, withInnkreving]))(
  'the tema %s is labelled %j, and with innkreving %j',
  async (behandlingstema, label, withInnkreving) => {
    const oppgavetype = { MOTREGNING: 'IN', AVSKRIVNING: 'GEN' }[behandlingstema] ?? 'BEH_SAK';
    const personident = ['SAKSOMKOSTNINGER', 'ERSTATNING'].includes(behandlingstema) ? BP : BM;
    expect([
      await oppgaveFor({ behandlingstema, medInnkreving: false }),
      await oppgaveFor({ behandlingstema, søktAv: 'BIDRAGSPLIKTIG' }),
    ]).toMatchObject([
      { label: `Endring - ${label}`, oppgavetype, personident: BM },
      { label: `Endring - ${withInnkreving}`, oppgavetype, personident },
    ]);
  },
);

const KATEGORIER = [
  ['KONFIRMASJON', 'Konfirmasjon'],
  ['TANNREGULERING', 'Tannregulering'],
  ['OPTIKK', 'Optikk'],
  ['ANNET', 'Annet'],
];

test.each(KATEGORIER)(
  'the kategori %s is labelled %s, on a særbidrag alone',
  async (særbidragskategori, label) => {
    expect([
      await oppgaveFor({ behandlingstema: 'SÆRBIDRAG', særbidragskategori }),
      await oppgaveFor({ særbidragskategori }),
    ]).toMatchObject([
      { label: `Endring - Særtilskudd,innkreving, ${label}` },
      { label: 'Endring - Bidrag,innkreving' },
    ]);
  },
);

const STOENADSTYPER = [
  ['BIDRAG', 'BID', [85, 100, 100, 180]],
  ['BIDRAG18AAR', 'BID', [85, 100, 100, 180]],
  ['FORSKUDD', 'BID', [23, 23, 30, 180]],
  ['MOTREGNING', 'BII', [90, 90, 90, 180]],
  ['EKTEFELLEBIDRAG', 'BID', [90, 90, 90, 180]],
  ['OPPFOSTRINGSBIDRAG', 'BID', [90, 90, 90, 180]],
] as const;

test.each([...STOENADSTYPER, [null, 'BID', [90, 90, 90, 180]] as const])(
  'the stønadstype %s goes under %s, with %j days for a søknad, an endring, a revurdering and a klage',
  async (stønadstype, tema, days) => {
    const made = ['SØKNAD', 'ENDRING', 'REVURDERING', 'KLAGE'].map((behandlingstype) =>
      oppgaveFor({ stønadstype, behandlingstype }),
    );
    expect(await Promise.all(made)).toMatchObject(days.map((days) => ({ tema, days })));
  },
);

test('a behandling has ended when it is avbrutt or has its vedtak', () => {
  expect(codes.BEHANDLING_STATUSES.map((status) => [status, codes.isBehandlingEndStatus(status)])).toEqual([
    ['ÅPEN', false],
    ['UNDER_BEHANDLING', false],
    ['AVBRUTT', true],
    ['VEDTAK_FATTET', true],
  ]);
});

test('every code in the lists is tested above', () => {
  const tested = [TYPES, TEMAER, KATEGORIER, STOENADSTYPER].flatMap((rows) => rows.map(([code]) => code));
  const listed = [
    codes.SOKNAD_LINE_STATUSES,
    codes.SOKNAD_TYPE_LABELS,
    codes.SOKNAD_TEMA_LABELS,
    codes.EXPENSE_CATEGORY_LABELS,
  ].flatMap(Object.keys);
  expect([...listed, ...codes.MAINTENANCE_BENEFIT_TYPES].sort()).toEqual(
    [...Object.values(STATUSES).flat(), ...tested].sort(),
  );
});
