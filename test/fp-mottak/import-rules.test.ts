import { decideEventImport, type FpMottakAbonnentEventPair } from '../../src/fp-mottak/rules/import';
import { addMilliseconds } from '../../src/domain/abonnent/waiting';
import { DAY, hendelse, MONDAY } from '../support/hendelse';

const exported = {
  start: addMilliseconds(MONDAY, -DAY),
  until: addMilliseconds(MONDAY, DAY),
  digest: 'second',
};
const DROPPED_X = { endringstype: 'ANNULLERT', utfall: 'ANNULLERT_FOER_SENDING' };

test.each<[string, string | null, object, string | undefined]>([
  ['a dropped annulment that is missing, though later events are there', null, DROPPED_X, 'VURDERES_IGJEN'],
  ['… but only once', null, { ...DROPPED_X, importedAs: 'MANGLER second' }, undefined],
  [
    'one that an earlier export also had unfinished',
    'UFERDIG',
    { ...DROPPED_X, importedAs: 'UFERDIG first' },
    'FORTSETTER',
  ],
  [
    'one that this export has told of before',
    'UFERDIG',
    { ...DROPPED_X, importedAs: 'UFERDIG second' },
    undefined,
  ],
  [
    "a shadow's guess from before the export reaches",
    null,
    { utfall: 'VILLE_SENDT', opprettet: new Date(0) },
    undefined,
  ],
  ['our own unconfirmed call, which fp-mottak did not send', 'USENDT', { calledByUs: true }, undefined],
  ['… and which it did', 'SENDT', { calledByUs: true }, 'SENDT'],
])('%s', (_, progress, facts, action) => {
  const ours = { calledByUs: false, importedAs: null, ...hendelse(facts) };
  expect(
    decideEventImport(
      { ours, theirs: progress && { ...ours, progress } } as FpMottakAbonnentEventPair,
      exported,
    )?.action,
  ).toBe(action);
});
