import fc from 'fast-check';
import {
  changesInOppgaveHistory,
  type OppgaveHistory,
  isOrderOutdated,
  type OppgaveOrder,
} from '../../../src/domain/arbeidsflyt/common/history';
import {
  markOppgaveCreatedByUs,
  historyWithOppgaveEvent,
  historyWithReadOppgave,
  historyWithRequestedPatch,
} from '../../../src/domain/arbeidsflyt/common/versions';
import { seeded } from '../../support/property';

const at = (time: string) => Date.parse(`2026-03-02T${time}:00Z`);
const iso = (time: string) => new Date(at(time)).toISOString();

/** Reads an oppgave that was made at 08:00, and that has had this many writes. */
const read = (history: OppgaveHistory, versjon: number, time: string, fields: object = {}) =>
  historyWithReadOppgave(
    history,
    {
      ...{ id: 1, versjon, tema: 'BID', oppgavetype: 'JFR', status: 'OPPRETTET', tildeltEnhetsnr: '4833' },
      ...{ opprettetTidspunkt: iso('08:00'), endretTidspunkt: iso(time), endretAv: 'Z990001', ...fields },
    },
    new Date(at('12:00')),
  );
const NEW = read([], 1, '08:00');
const MOVED = { tildeltEnhetsnr: '2103' };
const TRANSFER: OppgaveOrder = {
  givenAt: at('09:00'),
  yieldsTo: ['created', 'enhet'],
  expectedEnhet: '4833',
};
const ours = historyWithRequestedPatch(NEW, { id: 1, versjon: 1, ...MOVED });
const moveEvent = (time: string) => ({ versjon: 2, at: at(time), by: 'person', enhet: '2103' }) as const;

test.each([
  ['a move two minutes after it', read(NEW, 2, '09:02', MOVED), true],
  ['a move in the same instant', read(NEW, 2, '09:00', MOVED), true],
  ['a move two minutes before it', read(NEW, 2, '08:58', MOVED), false],
  ['a comment and an assignment after it', read(NEW, 3, '09:02', { tilordnetRessurs: 'Z990002' }), false],
  ['a move that may have come before or after it', read(NEW, 3, '09:02', MOVED), true],
  [
    'such a move, once its event dates it before',
    historyWithOppgaveEvent(read(NEW, 3, '09:02', MOVED), moveEvent('08:58')),
    false,
  ],
  [
    'a move there and back that an event shows',
    historyWithOppgaveEvent(read(NEW, 3, '09:03'), moveEvent('09:02')),
    true,
  ],
  ['our own move after it', read(ours, 2, '09:02', { ...MOVED, endretAv: 'hendelsesflyt' }), false],
  ["a caseworker's move to where we had asked in vain", read(ours, 2, '09:02', MOVED), true],
  ['an oppgave first seen after it, on the expected enhet', read([], 5, '09:02'), false],
  ['an oppgave first seen after it, on another', read([], 5, '09:02', MOVED), true],
  [
    'one made after it, and first seen later',
    read([], 3, '09:05', { opprettetTidspunkt: iso('09:02') }),
    true,
  ],
  ['an oppgave made after it', read([], 1, '09:02', { opprettetTidspunkt: iso('09:02') }), true],
  [
    'one that we made after it',
    markOppgaveCreatedByUs(read([], 1, '09:02', { opprettetTidspunkt: iso('09:02') })),
    false,
  ],
])('a transfer at 09:00 meets %s', (_, history, outdated) => {
  expect(isOrderOutdated(TRANSFER, changesInOppgaveHistory(history))).toBe(outdated);
});

test('whatever is seen of an oppgave, each change is dated around the time when it was really made', () => {
  const write = fc.record({ enhet: fc.constantFrom('4833', '2103', '4806'), isRead: fc.boolean() });
  fc.assert(
    fc.property(fc.array(write, { maxLength: 20 }), fc.nat(20), (writes, eventsSeen) => {
      const time = (i: number) => `09:${String(i).padStart(2, '0')}`;
      let history = NEW;
      for (const [i, { enhet, isRead }] of writes.entries())
        if (isRead) history = read(history, i + 2, time(i), { tildeltEnhetsnr: enhet });
      // The events come in order, but may lag behind the readings.
      for (const [i, { enhet }] of writes.slice(0, eventsSeen).entries())
        history = historyWithOppgaveEvent(history, { versjon: i + 2, at: at(time(i)), by: 'person', enhet });

      const real = writes.flatMap(({ enhet }, i) =>
        enhet === (writes[i - 1]?.enhet ?? '4833') ? [] : { enhet, at: at(time(i)) },
      );
      const moves = changesInOppgaveHistory(history).filter(({ field }) => field === 'enhet');
      for (const { value, earliest, latest } of moves)
        expect(real.some(({ enhet, at }) => enhet === value && earliest <= at && at <= latest)).toBe(true);
      if (eventsSeen >= writes.length)
        expect(moves).toMatchObject(
          real.map(({ enhet, at }) => ({ value: enhet, by: 'person', earliest: at, latest: at })),
        );
    }),
    seeded(500),
  );
});
