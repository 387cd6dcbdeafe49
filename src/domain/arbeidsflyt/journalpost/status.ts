const BY_CODE = {
  M: 'MOTTATT',
  J: 'JOURNALFØRT',
  A: 'AVBRUTT',
  AF: 'AVVIK_ENDRE_FAGOMRADE',
  AR: 'AVVIK_BESTILL_RESKANNING',
  AS: 'AVVIK_BESTILL_SPLITTING',
  D: 'UNDER_PRODUKSJON',
  DR: 'DISTRIBUERT',
  DS: 'DOKUMENT_SLETTET',
  E: 'EKSPEDERT',
  EJ: 'EKSPEDERT_JOARK',
  F: 'FEILREGISTRERT',
  FS: 'FERDIGSTILT',
  KP: 'KLAR_FOR_DISTRIBUSJON',
  O: 'OPPRETTET',
  R: 'RESERVERT',
  RE: 'RETUR',
  S: 'SLETTET',
  T: 'TIL_LAGRING',
  U: 'UTGÅR',
  UO: 'UNDER_OPPRETTELSE',
};

const STATUSES = new Map([
  ...Object.entries(BY_CODE),
  ...Object.values(BY_CODE).map((name) => [name, name] as const),
  // The archive gives this status the code M too. If it were not read as mottatt, the post would lose its JFR.
  ['MOTTAKSREGISTRERT', 'MOTTATT'],
  ['JOURNALFOERT', 'JOURNALFØRT'],
]);

/**
 * A journalpost's status, from its code or name. An unknown text gives undefined, so that it causes no JFR to be made
 * or closed.
 */
export const parseJournalpostStatus = (text: string | undefined): string | undefined =>
  STATUSES.get(text?.normalize().toUpperCase() ?? '');
