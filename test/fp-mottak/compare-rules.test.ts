import { type DisagreementWithFpMottak, intendedDifferenceName } from '../../src/fp-mottak/rules/compare';
import { hendelse } from '../support/hendelse';

const link = (endringstype: string, facts = {}) => ({
  hendelseId: 'B',
  endringstype,
  isOnlyLink: false,
  predatesOurRecords: false,
  inExport: true,
  ...facts,
});
const [K, X] = [{ endringstype: 'KORRIGERT' }, { endringstype: 'ANNULLERT', dato: null }];
const [DOED, WOULD] = [{ type: 'DOED' }, { utfall: 'VILLE_SENDT' }];
const DROPPED = { utfall: 'ANNULLERT_FOER_SENDING' };

test.each<[string | null, object, object?]>([
  ['DEATH_NOT_IN_PDL', { ...DOED, utfall: 'IKKE_I_PDL' }],
  ['DEATH_NOT_IN_PDL', { ...DOED, utfall: 'ERSTATTET' }, { waitedForPdl: true, chain: [link('ANNULLERT')] }],
  [null, { ...DOED, utfall: 'ERSTATTET' }, { chain: [link('ANNULLERT')] }],
  ['DEATH_NOT_IN_PDL', { ...DOED, ...X, ...DROPPED }, { chain: [link('OPPRETTET', { waitedForPdl: true })] }],
  [null, { ...DOED, ...X, ...DROPPED }, { chain: [link('OPPRETTET')] }],
  ['CORRECTION_REPLACED', { ...K, utfall: 'ERSTATTET' }, { chain: [link('OPPRETTET'), link('KORRIGERT')] }],
  [null, { ...K, utfall: 'ERSTATTET' }, { chain: [link('OPPRETTET')] }],
  ['CORRECTION_NOT_IN_PDL', { ...K, utfall: 'IKKE_I_PDL' }],
  ['CORRECTION_NOT_IN_PDL', { ...K, ...WOULD }, { verdict: 'DATO', reportedDate: '2026-01-20' }],
  ['INCOMPLETE_EVENT', { ...DOED, ...WOULD }, { reportedDate: null }],
  ['INCOMPLETE_EVENT', { ...DOED, ...WOULD, personidenter: ['15812650189'] }],
  ['INCOMPLETE_EVENT', { ...WOULD, personidenter: ['9915812650189'] }],
  ['BIRTH_WITHOUT_DATE', WOULD, { verdict: 'DATO', reportedDate: null }],
  ['BIRTH_WITHOUT_DATE', { utfall: 'IKKE_RELEVANT' }, { reportedDate: null }],
  ['ANNULLED_ADULT', { ...X, utfall: 'IKKE_RELEVANT' }],
  ['CORRECTED_TO_LONG_AGO', { utfall: 'ERSTATTET' }, { chain: [link('KORRIGERT', { inExport: false })] }],
  ['CORRECTED_TO_LONG_AGO', { ...K, ...WOULD, dato: '2006-01-15' }, { theirs: null }],
  [null, { ...K, ...WOULD }, { theirs: null }],
  [null, { ...DOED, ...WOULD, personidenter: null }, { reportedDate: null }],
  [null, { ...X, ...WOULD }, { chain: [link('OPPRETTET')] }],
  ['ANNULLED_BIRTH_GONE', { ...X, ...WOULD }, { chain: [link('OPPRETTET', { sentByThem: true })] }],
  ['CHAIN_FROM_BEFORE', { ...DOED, ...X, ...WOULD, tidligereHendelseId: 'B' }],
  [
    'EMIGRATION_CORRECTED',
    { type: 'UTFLYTTING', utfall: 'ERSTATTET' },
    { chain: [link('KORRIGERT', { isOnlyLink: true })] },
  ],
  ['OWN_HOLD', { ...K, utfall: 'ERSTATTET' }, { chain: [link('ANNULLERT')] }],
  ['NEW_AFTER_ANNULMENT', { ...WOULD, tidligereHendelseId: 'B' }, { chain: [link('ANNULLERT')] }],
  [null, WOULD],
  [null, { ...DOED, utfall: 'INGEN_SAK' }],
  [null, { utfall: 'IKKE_I_PDL' }],
  [null, WOULD, { verdict: 'AKTOERER' }],
  [null, { ...DOED, ...X, ...WOULD, tidligereHendelseId: 'B' }, { chain: [link('OPPRETTET')] }],
])('%s: %j', (kind, facts, more = {}) => {
  const ours = hendelse(facts);
  expect(
    intendedDifferenceName({
      verdict: 'SENDING',
      theirs: {},
      ours,
      reportedDate: ours.dato,
      chain: [],
      ...more,
    } as unknown as DisagreementWithFpMottak),
  ).toBe(kind);
});
