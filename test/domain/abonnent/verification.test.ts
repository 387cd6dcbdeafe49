import type { Hendelse } from '../../../src/domain/abonnent/hendelse';
import type { PdlPerson } from '../../../src/domain/abonnent/event-type-rule';
import { intakeVerdict, EVENT_TYPE_RULES, verifyWithoutPdl } from '../../../src/domain/abonnent/verification';
import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { DAY, hendelse, MONDAY } from '../../support/hendelse';

const TODAY = '2026-03-02';
const [DATE, OTHER, OLD] = ['2026-01-15', '2026-01-20', '2006-01-15'];
const [MOR, FAR] = ['9910859050064', '9915412650015'];
const K = { endringstype: 'KORRIGERT' } as const;
const X = { endringstype: 'ANNULLERT', dato: null } as const;

const nothing: PdlPerson = {
  births: [],
  foreldre: [],
  deathDates: [],
  stillbirthDates: [],
  statuses: [],
  addresses: [],
};

type Case = [
  string,
  Partial<Hendelse>,
  Partial<PdlPerson> | null | 'not asked',
  object | string,
  Partial<Hendelse>[]?,
];

function verify(type: Hendelse['type'], cases: Case[]) {
  for (const [title, facts, shown, expected, earlier = []] of cases) {
    test(title, () => {
      const predecessors = earlier.map((link) => hendelse({ type, ...link }));
      const earlierDeliveries = predecessors.flatMap(({ deliveries }) =>
        deliveries.map(({ aktoerIder }) => aktoerIder),
      );
      const basis = { hendelse: hendelse({ type, ...facts }), predecessors, earlierDeliveries, iDag: TODAY };
      const early = verifyWithoutPdl(basis);
      expect(early !== null).toBe(shown === 'not asked');
      const verification =
        early ?? EVENT_TYPE_RULES[type].verify(basis, shown && { ...nothing, ...(shown as object) });
      expect(verification).toMatchObject(
        typeof expected === 'string' ? { kind: expected } : { kind: 'reflected', ...expected },
      );
    });
  }
}

describe('fødsel', () => {
  const foreldre = [MOR, FAR].map((aktoerId) => ({ ident: aktoerId.slice(2), aktoerIder: [aktoerId] }));
  const born = (dato: string | null, year: number | null = null) => ({ births: [{ dato, year }] });
  const child = { ...born(DATE), foreldre };
  const told = [{ utfall: 'SENDT' as const, aktoerIder: [MOR] }];
  verify('FOEDSEL', [
    ['O with both parents', {}, child, { dato: DATE, foreldre: [MOR, FAR] }],
    [
      'one parent is enough',
      {},
      { ...child, foreldre: [foreldre[0], { ident: 'x', aktoerIder: [] }] },
      { foreldre: [MOR] },
    ],
    ['O without parents', {}, born(DATE), 'notYet'],
    ['O that PDL does not know', {}, null, 'notYet'],
    ['O takes a missing date from PDL', { dato: null }, child, { dato: DATE }],
    [
      'O with no date anywhere is not sent without one',
      { dato: null },
      { ...born(null, 2026), foreldre },
      'notYet',
    ],
    ['an immigrant without a date', { dato: null }, born(OLD), 'irrelevant'],
    ['an immigrant with only a year', { dato: null }, born(null, 1990), 'irrelevant'],
    ['a parentless D-number child', { personidenter: ['55812650091'] }, born(DATE), 'irrelevant'],
    ['a D-number child with parents', { personidenter: ['55812650091'] }, child, { foreldre: [MOR, FAR] }],
    [
      'a parentless child with a fødselsnummer too',
      { personidenter: ['55812650091', '15812650189'] },
      born(DATE),
      'notYet',
    ],
    ['a number by the rule of 2032', { personidenter: ['15813250060'] }, born(DATE), 'notYet'],
    ['no usable ident', { personidenter: ['x123456789012'] }, 'not asked', 'irrelevant'],
    ['K that PDL shows', K, child, { dato: DATE }],
    ['K that PDL does not show yet', { ...K, dato: OTHER }, child, 'notYet'],
    ['K without a date is verified as an O', { ...K, dato: null }, child, { dato: DATE }],
    ['a too-old K', { ...K, dato: OLD }, 'not asked', 'irrelevant'],
    ['a too-old K to something sent', { ...K, dato: OLD }, { ...born(OLD), foreldre }, { dato: OLD }, told],
    ['X with parents in PDL', X, child, { dato: null, foreldre: [MOR, FAR] }],
    ['X with parents only in the chain', X, null, { dato: null, foreldre: [MOR] }, told],
    ['X with parents nowhere', X, born(DATE), 'notYet'],
    ["X of an adult's birth", X, born(OLD), 'irrelevant'],
    ['X of something sent, though PDL now shows an adult', X, born(OLD), { foreldre: [MOR] }, told],
  ]);
});

describe('død', () => {
  verify('DOED', [
    ['O that PDL shows, on any date', {}, { deathDates: [OTHER] }, { dato: DATE }],
    ['O that PDL does not show', {}, {}, 'notYet'],
    ['O that PDL does not know', {}, null, 'notYet'],
    ['O without a date', { dato: null }, { deathDates: [null] }, { dato: null }],
    ['O of any age', { dato: OLD }, { deathDates: [OLD] }, { dato: OLD }],
    ['K that one master shows', K, { deathDates: [OTHER, DATE] }, { dato: DATE }],
    ['K that PDL does not show yet', K, { deathDates: [OTHER] }, 'notYet'],
    ['K without a date is verified as an O', { ...K, dato: null }, { deathDates: [OTHER] }, { dato: null }],
    ['X while PDL still shows the date', X, { deathDates: [DATE] }, 'notYet', [{}]],
    ['X when the death is gone', X, {}, { dato: null }, [{}]],
    ['X when PDL shows another date', X, { deathDates: [OTHER] }, { dato: null }, [{}]],
    ['X looks for the latest date in the chain', X, { deathDates: [OTHER] }, 'notYet', [{ dato: OTHER }, {}]],
    ['X of an unknown event is delivered', X, 'not asked', { dato: null }],
  ]);
});

describe('dødfødsel', () => {
  verify('DOEDFOEDSEL', [
    ['O that PDL shows', {}, { stillbirthDates: [OLD, DATE] }, { dato: DATE }],
    ['O when PDL shows only another child', {}, { stillbirthDates: [OTHER] }, 'notYet'],
    ['O that PDL does not know', {}, null, 'notYet'],
    ['O takes a missing date from PDL', { dato: null }, { stillbirthDates: [DATE, OLD] }, { dato: DATE }],
    ['O without a date does not take an old one', { dato: null }, { stillbirthDates: [OLD] }, 'notYet'],
    ['K that PDL shows', K, { stillbirthDates: [DATE] }, { dato: DATE }],
    ['K that PDL does not show yet', K, { stillbirthDates: [OTHER] }, 'notYet'],
    ['X at once', X, 'not asked', { dato: null }],
  ]);
});

describe('utflytting', () => {
  const left = (registeredOn: string | null, gyldighet: string | null = null) => ({
    status: 'utflyttet',
    registeredOn,
    gyldighet,
  });
  const lived = (fra: string | null, til: string | null) => ({ fra, til });
  const undated = { dato: null };
  verify('UTFLYTTING', [
    ['O that PDL does not know', {}, null, 'notYet'],
    ["the event's date when that is earlier", {}, { statuses: [left(OTHER)] }, { dato: DATE }],
    ["the register's when that is earlier", { dato: OTHER }, { statuses: [left(DATE)] }, { dato: DATE }],
    ["the earlier of a status's two times", undated, { statuses: [left(OTHER, DATE)] }, { dato: DATE }],
    [
      'the latest emigration',
      undated,
      { statuses: [left(DATE), left(OTHER), { ...left(TODAY), status: 'bosatt' }] },
      { dato: OTHER },
    ],
    [
      'an address that ended before the status',
      undated,
      { statuses: [left(OTHER)], addresses: [lived(OLD, DATE)] },
      { dato: DATE },
    ],
    [
      'an address without a start is the oldest',
      undated,
      { addresses: [lived(OLD, DATE), lived(null, OTHER)] },
      { dato: DATE },
    ],
    [
      'an address without an end tells nothing',
      undated,
      { addresses: [lived(OLD, DATE), lived(OTHER, null)] },
      { dato: TODAY },
    ],
    ['six months back is too long ago', undated, { statuses: [left('2025-09-02')] }, { dato: TODAY }],
    ['a day less is not', undated, { statuses: [left('2025-09-03')] }, { dato: '2025-09-03' }],
    ['a future date that PDL says nothing of', { dato: '2026-04-01' }, {}, { dato: TODAY }],
    ['X at once', X, 'not asked', { dato: null }],
    [
      'X after exactly a week',
      X,
      'not asked',
      { dato: null },
      [{ opprettet: addMilliseconds(MONDAY, -7 * DAY) }],
    ],
    [
      'X after more than a week',
      X,
      'not asked',
      'irrelevant',
      [{ opprettet: addMilliseconds(MONDAY, -7 * DAY - 1), utfall: 'SENDT' }],
    ],
  ]);
});

test.each<[Partial<Hendelse>, boolean, string]>([
  [{ type: 'DOED', dato: OLD }, false, 'kept'],
  [{ type: 'UTFLYTTING' }, false, 'kept'],
  [X, false, 'kept'],
  [{ dato: null }, false, 'kept'],
  [{ dato: '2022-12-01' }, false, 'kept'],
  [{ dato: '2022-11-30' }, false, 'too_old'],
  [{ type: 'DOEDFOEDSEL', dato: OLD }, false, 'too_old'],
  [{ ...K, dato: OLD }, false, 'too_old'],
  [{ ...K, dato: OLD }, true, 'kept'],
  [{ ...K, type: 'UTFLYTTING' }, false, 'ignored'],
  [{ ...K, type: 'UTFLYTTING' }, true, 'link'],
  [{ endringstype: 'OPPHOERT' }, true, 'link'],
])('intake of %j, with a stored predecessor %s: %s', (facts, predecessorIsStored, expected) => {
  expect(intakeVerdict(hendelse(facts), TODAY, predecessorIsStored)).toBe(expected);
});
