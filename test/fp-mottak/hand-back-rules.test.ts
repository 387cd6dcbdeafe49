import type { EventSituation } from '../../src/domain/abonnent/hendelse';
import {
  HAND_BACK_AS_FINISHED,
  decideEventHandBack,
  toFpMottakEventRow,
} from '../../src/fp-mottak/rules/hand-back';
import { type Facts, hendelse } from '../support/hendelse';

const DOED = { type: 'DOED' } as const;
const X = { endringstype: 'ANNULLERT', dato: null } as const;
const K = { endringstype: 'KORRIGERT', dato: '2026-01-20' } as const;
const later = (facts: Facts): Facts => ({ hendelseId: 'B', tidligereHendelseId: 'A', offset: 1, ...facts });

test.each<[string, Facts, Facts[], string, RegExp?]>([
  ['a held event', {}, [], 'MOTTATT'],
  ['a birth that waits for its parents', { venterPaa: 'PDL' }, [], 'MOTTATT'],
  ['an emigration without a date', { type: 'UTFLYTTING', dato: null }, [], 'MOTTATT'],
  ['an event whose correction was discarded', {}, [later({ ...K, utfall: 'FORKASTET' })], 'MOTTATT'],
  ['an event whose call got no answer', { called: 'unanswered' }, [], 'GROVSORTERT'],
  ['an event whose correction is held', {}, [later(K)], 'HÅNDTERT'],
  ['an event whose correction was sent', {}, [later({ ...K, utfall: 'SENDT' })], 'HÅNDTERT'],
  ['the annulment of an event that was never sent', later(X), [{}], 'HÅNDTERT'],
  ['a correction of a discarded event', later(K), [{ utfall: 'FORKASTET' }], 'HÅNDTERT'],
  ['an annulled birth', later(X), [{ utfall: 'SENDT' }], 'MOTTATT', /parents that PDL still shows/],
  ['a death that PDL does not show', { ...DOED, venterPaa: 'PDL' }, [], 'MOTTATT', /sends it anyway/],
  ['a birth without a date', { dato: null }, [], 'HÅNDTERT', /no date/],
  [
    'a child without a fødselsnummer',
    { personidenter: ['9915812650189'] },
    [],
    'HÅNDTERT',
    /no fødselsnummer/,
  ],
  ['a death without an aktørId', { ...DOED, personidenter: ['15812650189'] }, [], 'HÅNDTERT', /no aktørId/],
  ['a type that fp-mottak lacks', { type: 'NEWER' as never }, [], 'HÅNDTERT', /does not know/],
])('%s', (_, facts, chain, status, warning = /^$/) => {
  const situation = {
    hendelse: hendelse(facts),
    linked: chain.map(hendelse),
    underveis: [],
    unknownUntil: new Date(0),
  };
  const how = decideEventHandBack(situation as unknown as EventSituation);
  expect([how.status, how.warning ?? '']).toEqual([status, expect.stringMatching(warning)]);
});

test.each<[string, Facts, boolean, string | null]>([
  ['was sent', { utfall: 'SENDT' }, true, '2026-03-02T09:00:00.000'],
  [
    'was discarded after a call that got no answer',
    { utfall: 'FORKASTET', called: 'unanswered' },
    true,
    null,
  ],
  ['had no sak', { utfall: 'INGEN_SAK' }, false, null],
])('the payload and sendt_tid of an event that %s', (_, facts, hasPayload, sent) => {
  const row = toFpMottakEventRow(hendelse(facts), HAND_BACK_AS_FINISHED);
  expect([row.payload !== null, row.sendt_tid]).toEqual([hasPayload, sent]);
});
