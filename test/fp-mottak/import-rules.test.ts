import { overta, type Par } from '../../src/fp-mottak/rules/import';
import { etter } from '../../src/domain/abonnent/venting';
import { DAY, hendelse, MONDAY } from '../support/hendelse';

const eksport = { fra: etter(MONDAY, -DAY), til: etter(MONDAY, DAY), digest: 'second' };
const DROPPED_X = { endringstype: 'ANNULLERT', utfall: 'ANNULLERT_FOER_SENDING' };

test.each<[string, string | null, object, string | undefined]>([
  ['a dropped annulment that is missing, though later events are there', null, DROPPED_X, 'VURDERES_IGJEN'],
  ['… but only once', null, { ...DROPPED_X, importertSom: 'MANGLER second' }, undefined],
  [
    'one that an earlier export also had unfinished',
    'UFERDIG',
    { ...DROPPED_X, importertSom: 'UFERDIG first' },
    'FORTSETTER',
  ],
  [
    'one that this export has told of before',
    'UFERDIG',
    { ...DROPPED_X, importertSom: 'UFERDIG second' },
    undefined,
  ],
  [
    "a shadow's guess from before the export reaches",
    null,
    { utfall: 'VILLE_SENDT', opprettet: new Date(0) },
    undefined,
  ],
  ['our own unconfirmed call, which fp-mottak did not send', 'USENDT', { egenSending: true }, undefined],
  ['… and which it did', 'SENDT', { egenSending: true }, 'SENDT'],
])('%s', (_, skjebne, ours, tiltak) => {
  const vaar = { egenSending: false, importertSom: null, ...hendelse(ours) };
  expect(overta({ vaar, deres: skjebne && { ...vaar, skjebne } } as Par, eksport)?.tiltak).toBe(tiltak);
});
