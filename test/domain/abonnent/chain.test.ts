import fc from 'fast-check';
import type { Hendelse } from '../../../src/domain/abonnent/hendelse';
import { predecessorsInChain, chainVerdict } from '../../../src/domain/abonnent/chain';
import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { DAY, type Facts, hendelse, levering, MONDAY } from '../../support/hendelse';
import { seeded } from '../../support/property';

type Link = Facts;
const O = (facts: Link = {}): Link => ({ endringstype: 'OPPRETTET', ...facts });
const K = (facts: Link = {}): Link => ({ endringstype: 'KORRIGERT', ...facts });
const X = (facts: Link = {}): Link => ({ endringstype: 'ANNULLERT', dato: null, ...facts });
const sent: Link = { utfall: 'SENDT' };
const replaced: Link = { utfall: 'ERSTATTET' };
const discarded: Link = { utfall: 'FORKASTET' };
const neverInPdl: Link = { utfall: 'IKKE_I_PDL' };
const annulledUnsent: Link = { utfall: 'ANNULLERT_FOER_SENDING' };
const forkOfA: Link = { tidligereHendelseId: 'A' };
const bareLink = K({ isOnlyLink: true, utfall: 'IKKE_RELEVANT' });
const unlinked: Link = { tidligereHendelseId: null };

/** One person's events A, B, C …, each pointing to the one before unless it says otherwise. */
const chain = (links: Link[]) =>
  links.map((link, i) =>
    hendelse({
      hendelseId: 'ABCDEFGH'[i],
      tidligereHendelseId: 'ABCDEFGH'[i - 1] ?? null,
      offset: i,
      ...link,
    }),
  );

function verdictOf(events: Hendelse[], subject: Hendelse, unknownUntil = addMilliseconds(MONDAY, -DAY)) {
  const others = events.filter((other) => other !== subject);
  const verdict = chainVerdict({
    hendelse: subject,
    linked: others,
    underveis: others.filter(({ status }) => status === 'SENDT_TIL_SORTERING' || status === 'GROVSORTERT'),
    pauset: false,
    unknownUntil,
  });
  if (!verdict) return 'goes on';
  if ('successor' in verdict) return `waits for ${verdict.successor.hendelseId}`;
  return 'utfall' in verdict ? verdict.utfall : 'waits';
}

test.each<[string, Link[], string, string]>([
  ['O with a K waiting', [O(), K()], 'A', 'waits for B'],
  ['O with an X waiting', [O(), X()], 'A', 'waits for B'],
  ['O whose K had no sak', [O(), K({ utfall: 'INGEN_SAK' })], 'A', 'ERSTATTET'],
  ['O whose K is being sent again', [O(), K({ called: 'REGISTRERT' })], 'A', 'ERSTATTET'],
  ['O whose K has had no answer', [O(), K({ called: 'unanswered' })], 'A', 'waits for B'],
  [
    'a replaced K passes the question on to an X that stands',
    [O(), K(replaced), X(annulledUnsent)],
    'A',
    'ERSTATTET',
  ],
  ['… to one that is unfinished', [O(), K(replaced), X()], 'A', 'waits for C'],
  ['… and to one that drift has discarded', [O(), K(replaced), X(discarded)], 'A', 'goes on'],
  [
    'a successor that stands decides, though a nearer one is unfinished',
    [O(), K(), K(sent)],
    'A',
    'ERSTATTET',
  ],
  ['K of a discarded O', [O(discarded), K()], 'B', 'FORKASTET'],
  [
    '… also behind other events, and with a successor',
    [O(discarded), X(replaced), K(), X()],
    'C',
    'FORKASTET',
  ],
  ['… but not if drift has reopened it by itself', [O(discarded), K({ discardedWith: 'A' })], 'B', 'goes on'],
  ['… or is sending it again', [O(discarded), K({ called: 'REGISTRERT' })], 'B', 'goes on'],
  ['K of an O that follows a discarded one', [O(discarded), X(replaced), O(), K()], 'D', 'goes on'],
  ['K of a discarded K', [O(), K(discarded), K()], 'C', 'goes on'],
  [
    'K with the date that was sent, after an unfinished K with another',
    [O(sent), K({ dato: '2026-01-16' }), K()],
    'C',
    'goes on',
  ],
  [
    '… once PDL has borne it out',
    [O(sent), K({ dato: '2026-01-16' }), K({ status: 'SENDT_TIL_SORTERING' })],
    'C',
    'UENDRET',
  ],
  [
    'an imported K whose successor changed nothing',
    [O(sent), K({ importert: MONDAY }), K({ utfall: 'UENDRET' })],
    'B',
    'ERSTATTET',
  ],
  [
    "an imported K whose successor relied on a shadow's guess",
    [O(sent), K({ importert: MONDAY, dato: '2026-01-16' }), K({ utfall: 'UENDRET', dato: '2026-01-16' })],
    'B',
    'goes on',
  ],
  [
    "an imported O whose K relied on a shadow's guess",
    [O({ importert: MONDAY }), K({ utfall: 'UENDRET' })],
    'A',
    'goes on',
  ],
  ['… and that X', [O(replaced), X()], 'B', 'ANNULLERT_FOER_SENDING'],
  ['an X that is due before its O', [O(), X()], 'B', 'ANNULLERT_FOER_SENDING'],
  ['a K that is due before its O', [O(), K()], 'B', 'goes on'],
  ['X after unsent corrections', [O(replaced), K(replaced), K(), X()], 'D', 'ANNULLERT_FOER_SENDING'],
  ['X after a sent O', [O(sent), X()], 'B', 'goes on'],
  [
    'X after an O that was discarded under way',
    [O({ utfall: 'FORKASTET', called: 'unanswered' }), X()],
    'B',
    'goes on',
  ],
  ['X after an O that had no sak', [O({ utfall: 'INGEN_SAK' }), X()], 'B', 'goes on'],
  [
    'X of a duplicate, when the first was sent',
    [O(sent), O({ ...unlinked, ...replaced }), X()],
    'C',
    'ANNULLERT_FOER_SENDING',
  ],
  ['X after a discarded O', [O(discarded), X()], 'B', 'ANNULLERT_FOER_SENDING'],
  ['X after an O that was never in PDL', [O(neverInPdl), X()], 'B', 'ANNULLERT_FOER_SENDING'],
  [
    'X after an O that is sorted and not yet called for',
    [O({ status: 'GROVSORTERT' }), X()],
    'B',
    'ANNULLERT_FOER_SENDING',
  ],
  [
    'X after an O whose call has begun',
    [O({ status: 'GROVSORTERT', called: 'unanswered' }), X()],
    'B',
    'waits',
  ],
  ['… and that O', [O({ status: 'GROVSORTERT', called: 'unanswered' }), X()], 'A', 'waits for B'],
  ['a chain leads through a discarded K', [O(), K(discarded), X()], 'A', 'waits for C'],
  ['… and back through it', [O(replaced), K(discarded), X()], 'C', 'ANNULLERT_FOER_SENDING'],
  ['a K that was never in PDL replaces nothing', [O(), K(neverInPdl)], 'A', 'goes on'],
  ['X of an O whose other fork was sent', [O(replaced), K(sent), X(forkOfA)], 'C', 'goes on'],
  [
    'K with the first date, after a fork sent another',
    [O(sent), K({ dato: '2026-01-16', ...sent }), K(forkOfA)],
    'C',
    'goes on',
  ],
  [
    'K of a twin, to the date that was sent for the other',
    [O(sent), O({ ...unlinked, ...replaced }), K()],
    'C',
    'goes on',
  ],
  [
    'K with the date that was last sent',
    [O(sent), K({ dato: '2026-01-16', ...sent }), K({ dato: '2026-01-16' })],
    'C',
    'UENDRET',
  ],
  [
    'K with a confirmed date, after a call that was not',
    [O(sent), K({ ...replaced, called: 'unanswered' }), K()],
    'C',
    'goes on',
  ],
  ['K that is itself possibly sent', [O(sent), K({ called: 'unanswered' })], 'B', 'goes on'],
  [
    'X of an unsent O that follows a sent X',
    [O(sent), X(sent), O(replaced), X()],
    'D',
    'ANNULLERT_FOER_SENDING',
  ],
  ['… but not if that X was never sent', [O(sent), X(replaced), O(replaced), X()], 'D', 'goes on'],
  ['a K that fp-mottak dropped replaces nothing', [O(), K({ utfall: 'IKKE_SENDT' })], 'A', 'goes on'],
  ['an X that it dropped does', [O(), X({ utfall: 'IKKE_SENDT' })], 'A', 'ERSTATTET'],
  [
    'O that is sent again, after a K that changed nothing',
    [O({ resendMode: 'NY_ID', called: 'REGISTRERT' }), K(replaced), K({ utfall: 'UENDRET' })],
    'A',
    'goes on',
  ],
  [
    '… and after a K that was sent',
    [O({ resendMode: 'NY_ID', called: 'REGISTRERT' }), K(sent)],
    'A',
    'ERSTATTET',
  ],
  ['a pointer from another type', [O({ type: 'DOED' }), O({ type: 'UTFLYTTING' })], 'A', 'goes on'],
  [
    'K of an O that waits in the queue, and never will be sent',
    [O({ status: 'SENDT_TIL_SORTERING' }), K()],
    'B',
    'goes on',
  ],
  [
    'another of the same person is being sorted',
    [O({ status: 'SENDT_TIL_SORTERING' }), O(unlinked)],
    'B',
    'waits',
  ],
  ['X of an unknown event', [X({ tidligereHendelseId: 'unknown' })], 'A', 'goes on'],
  [
    'X whose chain begins with a K',
    [K({ tidligereHendelseId: 'unknown', ...replaced }), X()],
    'B',
    'goes on',
  ],
  ['K of an unknown event', [K({ tidligereHendelseId: 'unknown' })], 'A', 'goes on'],
  ['K with the date that was sent', [O(sent), K()], 'B', 'UENDRET'],
  ['K with another date', [O(sent), K({ dato: '2026-01-16' })], 'B', 'goes on'],
  ['K back to the first date', [O(sent), K({ dato: '2026-01-16', ...sent }), K()], 'C', 'goes on'],
  ['K with the same date, but none was sent', [O(replaced), K(replaced), K()], 'C', 'goes on'],
  [
    'K with the same date, only possibly sent',
    [O({ ...replaced, called: 'unanswered' }), K()],
    'B',
    'goes on',
  ],
  ['K with the same date, after a sent X', [O(sent), X(sent), K()], 'C', 'goes on'],
  ['K without a date', [O({ dato: null, ...sent }), K({ dato: null })], 'B', 'goes on'],
  ['an X in mid-chain is replaced', [O(replaced), X(), K(sent)], 'B', 'ERSTATTET'],
  ['… and what follows it goes on', [O(replaced), X(replaced), K()], 'C', 'goes on'],
  ['a discarded successor replaces nothing', [O(), K({ utfall: 'FORKASTET' })], 'A', 'goes on'],
  [
    'a fork with one live branch',
    [O(), K({ utfall: 'FORKASTET' }), K({ tidligereHendelseId: 'A' })],
    'A',
    'waits for C',
  ],
  [
    'an O that arrives after its X was sent',
    [O({ offset: 9 }), X({ opprettet: addMilliseconds(MONDAY, 1), ...sent })],
    'A',
    'ERSTATTET',
  ],
  ['an event that points to itself', [K({ tidligereHendelseId: 'A' })], 'A', 'goes on'],
  ['the newer of two that point to each other', [K({ tidligereHendelseId: 'B' }), K()], 'B', 'goes on'],
  ['… and the older of them', [K({ tidligereHendelseId: 'B' }), K()], 'A', 'waits for B'],
  [
    'O whose X is stamped a second before it',
    [O({ opprettet: addMilliseconds(MONDAY, 1000) }), X()],
    'A',
    'waits for B',
  ],
  ['… and that X', [O({ opprettet: addMilliseconds(MONDAY, 1000) }), X()], 'B', 'ANNULLERT_FOER_SENDING'],
  [
    'X after an O that fp-mottak found no sak for',
    [O({ utfall: 'IKKE_SENDT', hadNoSak: true }), X()],
    'B',
    'goes on',
  ],
  ['K with the date of an O that is being sent again', [O({ called: 'REGISTRERT' }), K()], 'B', 'UENDRET'],
  ['… and that O, which it relies on', [O({ called: 'REGISTRERT' }), K()], 'A', 'goes on'],
  [
    '… unless the date is another',
    [O({ called: 'REGISTRERT' }), K({ dato: '2026-01-16' })],
    'A',
    'waits for B',
  ],
  ['a bare link replaces nothing', [O(), bareLink], 'A', 'goes on'],
  ['… but leads on to an X', [O(), bareLink, X()], 'A', 'waits for C'],
  ['… and back from it', [O(replaced), bareLink, X()], 'C', 'ANNULLERT_FOER_SENDING'],
  ['another of the same person is being sent', [O({ status: 'GROVSORTERT' }), O(unlinked)], 'B', 'waits'],
])('%s', (_, links, id, expected) => {
  const events = chain(links);
  expect(
    verdictOf(
      events,
      events.find(({ hendelseId }) => hendelseId === id)!,
    ),
  ).toBe(expected);
});

test('an X is delivered when its O is from before our first start, since another application may have sent that', () => {
  const events = chain([O(replaced), X()]);
  expect(verdictOf(events, events[1], addMilliseconds(MONDAY, 1))).toBe('goes on');
});

test('an X that is stamped just before our first start is dropped with an O from after it', () => {
  const events = chain([O(replaced), X({ opprettet: addMilliseconds(MONDAY, -1000) })]);
  expect(verdictOf(events, events[1], addMilliseconds(MONDAY, -1))).toBe('ANNULLERT_FOER_SENDING');
});

test('a K is delivered when what came between may have been sent without our knowing', () => {
  const events = chain([
    O(sent),
    K({ dato: '2026-01-16', ...replaced }),
    K({ opprettet: addMilliseconds(MONDAY, DAY) }),
  ]);
  expect([verdictOf(events, events[2]), verdictOf(events, events[2], addMilliseconds(MONDAY, 5))]).toEqual([
    'UENDRET',
    'goes on',
  ]);
});

describe('for any history of one person', () => {
  const link = fc.record({
    endringstype: fc.constantFrom('OPPRETTET', 'KORRIGERT', 'ANNULLERT'),
    dato: fc.constantFrom('2026-01-15', '2026-01-16'),
  });

  test('pointers in any direction end the walk, and leave an event that waits for no other', () => {
    const tangled = fc.record({
      tidligereHendelseId: fc.constantFrom(...'ABCDEF'),
      opprettet: fc.nat(2).map((ms) => addMilliseconds(MONDAY, ms)),
    });
    fc.assert(
      fc.property(fc.array(tangled, { minLength: 1, maxLength: 6 }), (links) => {
        const events = chain(links);
        for (const event of events)
          expect(
            predecessorsInChain({ hendelse: event, linked: events.filter((other) => other !== event) }),
          ).not.toContain(event);
        expect(events.some((event) => !verdictOf(events, event).startsWith('waits'))).toBe(true);
      }),
      seeded(500),
    );
  });

  test('whatever the order of their steps, the last event that does not fall away replaces all before it', () => {
    const fates = fc.array(fc.constantFrom('INGEN_SAK', 'IKKE_I_PDL', 'FORKASTET'), {
      minLength: 1,
      maxLength: 6,
    });
    fc.assert(
      fc.property(fates, fc.infiniteStream(fc.nat()), (fate, choices) => {
        const events = chain(fate.map(() => K()));
        for (let open = events; open.length > 0; open = events.filter(({ utfall }) => !utfall)) {
          const event = open[choices.next().value % open.length];
          const verdict = verdictOf(events, event);
          if (!verdict.startsWith('waits'))
            event.utfall = verdict === 'goes on' ? fate[event.offset] : verdict;
        }
        const standing = fate.lastIndexOf('INGEN_SAK');
        expect(events.map(({ utfall }) => utfall)).toEqual(
          fate.map((own, i) => (i < standing ? 'ERSTATTET' : own)),
        );
      }),
      seeded(300),
    );
  });

  test('however arrivals and steps interleave, FP-Sak ends up told of the last word, and of nothing twice at once', () => {
    fc.assert(
      fc.property(fc.array(link, { maxLength: 5 }), fc.infiniteStream(fc.nat()), (changes, choices) => {
        const events = chain([
          O(),
          ...changes.map((c) => (c.endringstype === 'ANNULLERT' ? X() : K({ dato: c.dato }))),
        ]);
        const stored: Hendelse[] = [];
        const told: (string | null)[] = [];
        while (events.some(({ utfall }) => !utfall)) {
          const movable = events.filter(({ utfall }) => !utfall);
          const event = movable[choices.next().value % movable.length];
          const verdict = verdictOf(stored, event);
          if (!stored.includes(event)) stored.push(events[stored.length]);
          else if (event.status === 'GROVSORTERT') {
            event.deliveries[0].svar = 'REGISTRERT';
            told.push(Object.assign(event, { status: 'HAANDTERT', ...sent }).dato);
          } else if (verdict === 'goes on')
            Object.assign(event, {
              status: 'GROVSORTERT',
              deliveries: [levering({ dato: event.dato, begynt: addMilliseconds(MONDAY, told.length) })],
            });
          else if (!verdict.startsWith('waits'))
            Object.assign(event, { status: 'HAANDTERT', utfall: verdict });
          expect(events.filter(({ status }) => status === 'GROVSORTERT').length).toBeLessThan(2);
        }
        // An annulment has no date, and being told nothing is as good as being told of one.
        expect(told.at(-1) ?? null).toBe(events.at(-1)!.dato);
      }),
      seeded(1000),
    );
  });
});
