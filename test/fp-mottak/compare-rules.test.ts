import { type Avvik, kjentSlag } from '../../src/fp-mottak/rules/compare';
import { hendelse } from '../support/hendelse';

const link = (endringstype: string, facts = {}) => ({
  hendelseId: 'B',
  endringstype,
  bareLenke: false,
  foerVaarTid: false,
  hosDem: true,
  ...facts,
});
const [K, X] = [{ endringstype: 'KORRIGERT' }, { endringstype: 'ANNULLERT', dato: null }];
const [DOED, WOULD] = [{ type: 'DOED' }, { utfall: 'VILLE_SENDT' }];

test.each<[string | null, object, object?]>([
  ['DEATH_NOT_IN_PDL', { ...DOED, utfall: 'IKKE_I_PDL' }],
  ['CORRECTION_NOT_IN_PDL', { ...K, utfall: 'IKKE_I_PDL' }],
  ['CORRECTION_NOT_IN_PDL', { ...K, ...WOULD }, { dom: 'DATO', meldtDato: '2026-01-20' }],
  ['INCOMPLETE_EVENT', { ...DOED, ...WOULD }, { meldtDato: null }],
  ['INCOMPLETE_EVENT', { ...DOED, ...WOULD, personidenter: ['15812650189'] }],
  ['INCOMPLETE_EVENT', { ...WOULD, personidenter: ['9915812650189'] }],
  ['BIRTH_WITHOUT_DATE', WOULD, { dom: 'DATO', meldtDato: null }],
  ['BIRTH_WITHOUT_DATE', { utfall: 'IKKE_RELEVANT' }, { meldtDato: null }],
  ['ANNULLED_ADULT', { ...X, utfall: 'IKKE_RELEVANT' }],
  ['CORRECTED_TO_LONG_AGO', { utfall: 'ERSTATTET' }, { kjede: [link('KORRIGERT', { hosDem: false })] }],
  ['CORRECTED_TO_LONG_AGO', { ...K, ...WOULD, dato: '2006-01-15' }, { deres: null }],
  [null, { ...K, ...WOULD }, { deres: null }],
  [null, { ...DOED, ...WOULD, personidenter: null }, { meldtDato: null }],
  [null, { ...X, ...WOULD }, { kjede: [link('OPPRETTET')] }],
  ['ANNULLED_BIRTH_GONE', { ...X, ...WOULD }, { kjede: [link('OPPRETTET', { sendtAvDem: true })] }],
  ['CHAIN_FROM_BEFORE', { ...DOED, ...X, ...WOULD, tidligereHendelseId: 'B' }],
  [
    'EMIGRATION_CORRECTED',
    { type: 'UTFLYTTING', utfall: 'ERSTATTET' },
    { kjede: [link('KORRIGERT', { bareLenke: true })] },
  ],
  ['OWN_HOLD', { ...K, utfall: 'ERSTATTET' }, { kjede: [link('ANNULLERT')] }],
  ['NEW_AFTER_ANNULMENT', { ...WOULD, tidligereHendelseId: 'B' }, { kjede: [link('ANNULLERT')] }],
  [null, WOULD],
  [null, { ...DOED, utfall: 'INGEN_SAK' }],
  [null, { utfall: 'IKKE_I_PDL' }],
  [null, WOULD, { dom: 'AKTOERER' }],
  [null, { ...DOED, ...X, ...WOULD, tidligereHendelseId: 'B' }, { kjede: [link('OPPRETTET')] }],
])('%s: %j', (kind, ours, more = {}) => {
  const vaar = hendelse(ours);
  expect(
    kjentSlag({
      dom: 'SENDING',
      deres: {},
      vaar,
      meldtDato: vaar.dato,
      kjede: [],
      ...more,
    } as unknown as Avvik),
  ).toBe(kind);
});
