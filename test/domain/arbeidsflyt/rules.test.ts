import fc from 'fast-check';
import { mergeJournalpostEvent } from '../../../src/domain/arbeidsflyt/journalpost/facts';
import { isJournalpostTracked, newJournalpostState } from '../../../src/domain/arbeidsflyt/journalpost/state';
import { caseworkerSignature } from '../../../src/domain/arbeidsflyt/common/beskrivelse';
import {
  parseJournalpostId,
  resolveJournalpostId,
  journalpostIdSpellings,
} from '../../../src/domain/arbeidsflyt/common/journalpost-id';
import { isNewerKafkaRecord } from '../../../src/domain/arbeidsflyt/common/messages';
import { nextWorkingDay } from '../../../src/domain/arbeidsflyt/common/oppgave';
import { seeded } from '../../support/property';

test.each([
  ['2021-10-16', '2021-10-18'],
  ['2021-10-17', '2021-10-18'],
  ['2021-10-19', '2021-10-20'],
  ['2021-03-31', '2021-04-06'],
  ['2021-05-16', '2021-05-18'],
  ['2026-12-30', '2026-12-31'],
])('the working day after %s is %s', (day, next) => {
  expect(nextWorkingDay(day)).toBe(next);
});

test.each([
  ['18900000', 'oppgave', 'BID-18900000'],
  ['40000000', 'journalpost', 'BID-40000000'],
  ['40000001', 'oppgave', 'JOARK-40000001'],
  ['500000001', 'oppgave', 'JOARK-500000001'],
  ['30000007', 'oppgave', 'JOARK-30000007'],
  ['JOARK-30000001', 'oppgave', 'JOARK-30000001'],
  [' bid-30000000000001 ', 'journalpost', 'BID-30000000000001'],
  ['BID-30000001:30000001', 'oppgave', 'BID-30000001'],
  ['BIF-1000000001', 'journalpost', null],
  ['1000000001', 'journalpost', null],
  ['1000000001', 'oppgave', 'JOARK-1000000001'],
] as const)('%j in an event about a %s is %s, when we know JOARK-30000007', (text, from, id) => {
  expect(resolveJournalpostId(parseJournalpostId(text)!, new Set(['JOARK-30000007']), from)).toBe(id);
});

test.each(['', '-1', 'na', 'BID-', 'BID-1:2', 'BID-1 2', 'X-1', '1'.repeat(18)])('%j is no id', (text) => {
  expect(parseJournalpostId(text)).toBeNull();
});

test('any text is refused, or is an id that fits a URL and all of whose spellings Oppgave takes', () => {
  const nearly = fc.stringMatching(/^ ?(BID-|JOARK-|BIF-|bid)?\d{0,20}[:\n-]?\d{0,2}$/);
  fc.assert(
    fc.property(fc.oneof(nearly, fc.string({ unit: 'binary' })), (text) => {
      const written = parseJournalpostId(text);
      const id = written && resolveJournalpostId(written, new Set(), 'oppgave');
      if (!id) return;
      expect(id).toMatch(/^(BID|JOARK)-\d+$/);
      for (const spelling of journalpostIdSpellings(id)) {
        expect([parseJournalpostId(spelling)?.nummer, spelling.length <= 40]).toEqual([written.nummer, true]);
      }
    }),
    seeded(3000),
  );
});

test.each([
  [undefined, 'ukjent saksbehandler'],
  [{ navn: null, enhet: '4806' }, 'ukjent saksbehandler'],
  [{ navn: 'Test', enhet: '4806' }, 'Test (4806)'],
  [{ brukerident: 'Z990001', enhet: '4806' }, 'ukjent saksbehandler (Z990001, 4806)'],
  [{ navn: null, brukerident: 'Z990001' }, 'Ukjent (Z990001, ukjent enhet)'],
])('%j signs a note as %s', (sporing, who) => {
  expect(caseworkerSignature(sporing)).toBe(who);
});

test.each([
  ['the next offset', { offset: 6, tid: 101, nummer: 2 }, true],
  ['the next offset, from a producer whose clock is behind', { offset: 6, tid: 99, nummer: 2 }, true],
  ['a topic that has begun again', { offset: 0, tid: 200, nummer: 2 }, true],
  ['an old message, read again after its row was purged', { offset: 4, tid: 99, nummer: 2 }, false],
  ['a dead letter from before the topic began again', { offset: 50, tid: 99, nummer: 0 }, false],
  ['the same message', { offset: 5, tid: 100, nummer: 1 }, false],
  [
    'an earlier one on another partition, read later',
    { partisjon: 't/1', offset: 9, tid: 99, nummer: 2 },
    false,
  ],
])('%s is newer: %s', (_, stempel, newer) => {
  expect(
    isNewerKafkaRecord(
      { partisjon: 't/0', ...stempel },
      { partisjon: 't/0', offset: 5, tid: 100, nummer: 1 },
    ),
  ).toBe(newer);
});

test('messages merged in any order, and any number of times, give the facts that their own order gives', () => {
  const fakta = fc.record(
    {
      status: fc.constantFrom('MOTTATT', 'JOURNALFØRT'),
      tema: fc.constantFrom('BID', 'FAR', 'BAR'),
      enhet: fc.constantFrom('4806', '4812'),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(fc.array(fakta, { minLength: 1, maxLength: 6 }), fc.array(fc.nat()), (messages, picks) => {
      const order = [...picks.map((pick) => pick % messages.length), ...[...messages.keys()].reverse()];
      const merged = order.reduce(
        (post, i) =>
          mergeJournalpostEvent(
            post,
            { kind: 'journalpost', fakta: messages[i] },
            { partisjon: 't/0', offset: i, tid: i, nummer: i },
            i,
          ),
        newJournalpostState('BID-1'),
      );
      const { status, tema, enhet } = Object.assign({}, ...messages);
      expect(isJournalpostTracked(merged)).toBe(status === 'MOTTATT' && tema !== 'BAR');
      expect([merged.status, merged.tema, merged.enhet]).toEqual([status, tema, enhet]);
    }),
    seeded(500),
  );
});
