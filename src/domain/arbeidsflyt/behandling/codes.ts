// Bidrag's code lists for a søknad, with the words that caseworkers know them by.

/** For each status: whether the line needs an oppgave, and whether it is closed. After a provisional decision it is both. */
export const SOKNAD_LINE_STATUSES = {
  UNDER_BEHANDLING: { trengerOppgave: true, lukket: false },
  ERKLÆRING_SENDT_REKOMMANDERT: { trengerOppgave: true, lukket: false },
  HJEMSENDT_TIL_TK: { trengerOppgave: true, lukket: false },
  INGEN_HENDELSE: { trengerOppgave: true, lukket: false },
  OVERFØRT_KLAGE_OG_ANKE: { trengerOppgave: true, lukket: false },
  OVERFØRT_RTV: { trengerOppgave: true, lukket: false },
  FOLKEHELSEINSTITUTTET: { trengerOppgave: true, lukket: false },
  SENDT_NAV_FARSKAPSENHET: { trengerOppgave: true, lukket: false },
  STEVNING_SENDT_TINGRETTEN: { trengerOppgave: true, lukket: false },
  SENDT_UTLANDET: { trengerOppgave: true, lukket: false },
  SENDT_UTENRIKSSTASJON: { trengerOppgave: true, lukket: false },
  MIDLERTIDLIG_VEDTAK: { trengerOppgave: true, lukket: true },
  FAR_UKJENT: { trengerOppgave: false, lukket: false },
  VEDTAK_FATTET: { trengerOppgave: false, lukket: true },
  TRUKKET: { trengerOppgave: false, lukket: true },
  FEILREGISTRERT: { trengerOppgave: false, lukket: true },
  AVVIST: { trengerOppgave: false, lukket: true },
  DØMT_AVSLUTTET: { trengerOppgave: false, lukket: true },
  ERKJENT_AVSLUTTET: { trengerOppgave: false, lukket: true },
  VEDTAK_FATTET_ETTER_MIDLERTIDLIG_VEDTAK: { trengerOppgave: false, lukket: true },
  UNNTAS_KLAGE: { trengerOppgave: false, lukket: true },
  G4: { trengerOppgave: false, lukket: true },
  SENDT_UTLANDET_LUKKET: { trengerOppgave: false, lukket: true },
};

export const KLAGE_LABELS = {
  KLAGE: 'Klage',
  KLAGE_BEGRENSET_SATS: 'Klage begr sats',
  FØLGER_KLAGE: 'Følger klage',
  FORHOLDSMESSIG_FORDELING_KLAGE: 'Forholdsmessig fordeling klage',
  OMGJØRING: 'Omgjøring eget tiltak',
  OMGJØRING_BEGRENSET_SATS: 'Omgjøring begr sats',
  PARAGRAF_35_C: '§ 35c',
  PARAGRAF_35_C_BEGRENSET_SATS: '§ 35c begrenset sats',
};

export const SOKNAD_TYPE_LABELS = {
  SØKNAD: 'Søknad',
  ENDRING: 'Endring',
  EGET_TILTAK: 'Eget tiltak',
  INNKREVINGSGRUNNLAG: 'Innkr.grunnlag',
  FORHOLDSMESSIG_FORDELING: 'Forholdsmessig fordeling',
  ALDERSJUSTERING: 'Aldersjustering',
  INDEKSREGULERING: 'Indeksregulering',
  KORRIGERING: 'Korrigering',
  KONVERTERING: 'Konvertering',
  OPPHØR: 'Opphør',
  PRIVAT_AVTALE: 'Privat avtale',
  MÅNEDLIG_PÅLOP: 'Månedlig påløp',
  BEGRENSET_REVURDERING: 'Begr.revurd.',
  REVURDERING: 'Revurdering',
  OPPJUSTERT_FORSKUDD: 'Oppjust forsk',
  ...KLAGE_LABELS,
};

/** Each tema's label, and its label with innkreving (when NAV collects the money) if that differs. */
export const SOKNAD_TEMA_LABELS = {
  BIDRAG: ['Bidrag', 'Bidrag,innkreving'],
  BIDRAG_18_ÅR: ['18 år', '18 år, innkreving'],
  SÆRBIDRAG: ['Særtilskudd', 'Særtilskudd,innkreving'],
  TILLEGGSBIDRAG: ['Tilleggsbidrag', 'Tilleggsbidrag,innkreving'],
  BIDRAG_PLUSS_TILLEGGSBIDRAG: ['Bidrag,tilleggsb', 'Bidrag,tilleggsb,innkreving'],
  BIDRAG_18_ÅR_PLUSS_TILLEGGSBIDRAG: ['18 år, tilleggsb.', '18 år, tilleggsb,innkreving'],
  EKTEFELLEBIDRAG: ['Ektefellebidrag u/innkr', 'Ektefellebidrag m/innkr'],
  AVSKRIVNING: ['Avskrivning direkte betalt'],
  DIREKTE_OPPGJØR: ['Direkte oppgjør'],
  ERSTATNING: ['Erstatning'],
  ETTERGIVELSE: ['Ettergivelse'],
  FARSSKAP: ['Farskap'],
  FORSKUDD: ['Forskudd'],
  GEBYR: ['Gebyr'],
  INNKREVING: ['Innkreving'],
  KUNNSKAP_OM_BIOLOGISK_FAR: ['Kunnskap om biologisk far'],
  MORSSKAP: ['Morskap'],
  MOTREGNING: ['Motregning'],
  OPPFOSTRINGSBIDRAG: ['Oppfostringsbidrag,innkreving'],
  REFUSJON_BIDRAG: ['Refusjon bidrag'],
  REISEKOSTNADER: ['Reisekostnader'],
  SAKSOMKOSTNINGER: ['Saksomkostninger'],
  TILBAKEKREVING: ['Tilbakekreving'],
  TILBAKEKREVING_BIDRAG: ['Tilbakekr,bidrag'],
  TILBAKEKREVING_ETTERGIVELSE: ['Tilbakekr,ettergivelse'],
} satisfies Record<string, [string, string?]>;

export const EXPENSE_CATEGORY_LABELS = {
  KONFIRMASJON: 'Konfirmasjon',
  TANNREGULERING: 'Tannregulering',
  OPTIKK: 'Optikk',
  ANNET: 'Annet',
};

export const MAINTENANCE_BENEFIT_TYPES = [
  'BIDRAG',
  'BIDRAG18AAR',
  'FORSKUDD',
  'MOTREGNING',
  'EKTEFELLEBIDRAG',
  'OPPFOSTRINGSBIDRAG',
] as const;

export const BEHANDLING_STATUSES = ['ÅPEN', 'UNDER_BEHANDLING', 'AVBRUTT', 'VEDTAK_FATTET'] as const;
export type BehandlingStatus = (typeof BEHANDLING_STATUSES)[number];

export const isBehandlingEndStatus = (status: BehandlingStatus | undefined): boolean =>
  status === 'AVBRUTT' || status === 'VEDTAK_FATTET';

export const keysOfCodeTable = <T extends object>(list: T): (keyof T & string)[] =>
  Object.keys(list) as (keyof T & string)[];
