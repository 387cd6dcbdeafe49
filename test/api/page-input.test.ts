import { parsePastedIdList } from '../../src/api/page/input/list';
import { parseSearchText } from '../../src/api/page/input/search';

const [A, B, C, D] = ['15412650015', '26489010258', '05489010297', '27489010297'];
const ID = '1f2e6745-b5df-4129-851f-c8b2d5c50653';

const identsOf = (pasted: string) => parsePastedIdList(pasted).identer.map(({ value }) => value);

describe('a pasted list', () => {
  test.each([
    `${A}\n${B}`,
    `${A},${B}`,
    `${A} ${B}`,
    `\uFEFFFødselsnummer\r\n${A}\r\n\r\n${B}\r\n`,
    `fnr\r${A}\r${B}`,
    `fnr (11 siffer)\n${A}, ${B}`,
    `Feilmeldte dødsfall 30.12.2026\n"${A}";"${B}"`,
    `154126 50015\t${B}\n${A}`,
    `154126-50015\n264890.10258`,
    `="${A}"\n'${B}`,
    `15\u00a0412\u00a0650\u00a0015\n\u200b${B}`,
    `1,5412650015E+10;Test\n26.489.010.258;Prøve`,
    `${A}.0\n${B}.00`,
    `${A},00\n${B},00`,
    `\uFEFFsep=;\nfnr;navn\n${A};Test Testesen\n${B};Prøve Person`,
    `Feilmeldte dødsfall;;\nUttrekk 2026-12-30 14:35:10;;\n;;\nfnr;navn;dato\n${A};Test;30.12.2026\n${B};Prøve;2026-12-30\n;;`,
    `Uttrekk 2026-12-30T14:35:10.123+01:00\n2026\nfnr\n${A}\n${B}`,
    `Dødsfall, uke 52, 2026\n30.12.2026\n${A}\n${B}`,
    `nr\tnavn\tfnr\tsak\ttelefon\n1\tTestesen, Test\t${A}\t2026123456\t+47 912 34 567\n2\tPerson, Prøve\t${B}\t152034567\t4791234567`,
    `fnr,navn,beløp\n${A},"Testesen, Test","1,54E+10"\n${B},"Person, Prøve",12.50`,
    `fnr;merknad\n${A};"Meldt av\nsykehuset"\n${B};`,
    `fnr;navn\n${A};Test "Tess Testesen\n${B};"Prøve`,
    `fnr;navn\n${A};Test\nfnr;navn\n${B};Prøve`,
    `Test Testesen ${A} 30.12.2026\nPrøve Person ${B} 2026-12-30`,
    `9 ${A}\n10 ${B}`,
    `fnr alder\n${A} 42\n${B} 71`,
    `12 154126 50015\n264890 10258 71`,
    `#;fnr\n1;${A}\n2;${B}`,
    `| fnr | navn |\n|---|---|\n| ${A} | Test |\n| ${B} | Prøve |`,
    `fnr (${A})\nfnr:${B}.`,
    `[${A}]\n<${B}>`,
    `- ${A},\n- ${B}!`,
    `1. Test (154126-50015)\n2. Prøve (fnr.${B})`,
    `${A}/${B}`,
    `fnr;merknad\n${A};Gjelder ${A}\n${B};`,
  ])('gives what a clean one does: %j', (pasted) => {
    expect([identsOf(pasted), parsePastedIdList(pasted).ider]).toEqual([[A, B], []]);
  });

  test('may hold event ids, also on the first line', () => {
    expect(parsePastedIdList(`e-1\nDØD_${ID};${A}`)).toMatchObject({
      ider: [{ value: 'e-1' }, { value: `DØD_${ID}` }],
      identer: [{ value: A }],
    });
  });

  test('tells the line of each item, and of what it passed over', () => {
    expect(parsePastedIdList(`sep=;\nTittel\n\nfnr;merknad\n${A};"to\nlinjer"\n${B};`)).toEqual({
      headings: [
        { line: 2, value: 'Tittel' },
        { line: 4, value: 'fnr | merknad' },
      ],
      identer: [
        { line: 5, value: A },
        { line: 7, value: B },
      ],
      ider: [],
    });
  });

  test.each([
    [`1,54E+10\n${B}`, /^Line 1 has “1,54E\+10”, which a spreadsheet has rounded/],
    [`1.54126E+10;Test\n${B};Prøve`, /^Line 1 has “1.54126E\+10”, which a spreadsheet has rounded/],
    [`fnr;navn\n1,54E+10;Test\n2,65E+10;Prøve`, /^Line 2 has “1,54E\+10”/],
    [`1f2e6745\n${ID}`, /^Line 1 has “1f2e6745”/],
    [`${A}\n1,54E+10`, /^Line 2 has “1,54E\+10”/],
    [`${C.slice(1)}\n${B}`, /^Line 1 has “5489010297”, which has ten digits/],
    [`fnr ${C.slice(1)}`, /^Line 1 has “5489010297”, which has ten digits/],
    [`${A};${C.slice(1)}`, /^Line 1 has “5489010297”, which has ten digits/],
    [`${A}, ${C.slice(1)}\n${B}`, /^Line 1 has “5489010297”, which has ten digits/],
    [`${A};${C.slice(1)}\n${B};${D}`, /^Line 1 has “5489010297”, which has ten digits/],
    [`154126,50015\n${B}`, /^Line 1 has “154126,50015”, which is no ident/],
    [`15412650O15\n${B}`, /^Line 1 has “15412650O15”, which is no ident/],
    [`${A}1\n${B}`, /^Line 1 has “154126500151”, which is no ident/],
    [`${A},1,2.5\n${B},2,3\nTotal,456103704,21237.75`, /^Line 3 has “Total \| 456103704 .*”, and no ident/],
    [`1 ${C.slice(1)}\n2 ${B}`, /^Line 1 has “1 5489010297”, which is no ident/],
    [`#I/T\n${B}`, /^Line 1 has “#I\/T”, and no ident/],
    [`fnr\n#VERDI!\n${B}`, /^Line 2 has “#VERDI!”, and no ident/],
    [`Test;########\nPrøve;${B}`, /^Line 1 has “Test \| ########”, and no ident/],
    [`154126*****\n${B}`, /^Line 1 has “154126\*+”, and no ident/],
    [`${A}\nukjent`, /^Line 2 has “ukjent”, and no ident/],
    [
      `navn;fnr;dato\nTest;;30.12.2026\nPrøve;${B};30.12.2026`,
      /^Line 2 has “Test \| 30.12.2026”, and no ident/,
    ],
    [`fnr;navn\nukjent;Test\n${B};Prøve`, /^Line 2 has “ukjent \| Test”, and no ident/],
    [`fnr;navn\n;Test\n${B};Prøve`, /^Line 2 has “Test”, and no ident/],
    [`avdød;ektefelle\n${A};${B}`, /^Line 2 has “15412650015, 26489010258”, and any of them could be meant/],
    [`${A};${B}\n${C};${D}`, /^Line 1 has .*any of them could be meant/],
    [`${A};${B}\n${C};`, /^Line 1 has .*any of them could be meant/],
    [`id;fnr\n${ID};${A}`, /^Line 2 has .*any of them could be meant/],
    [`avdød;ektefelle\n${A};\n;${B}`, /^Line 3 has “26489010258”, in another column/],
    [`fnr;merknad\n${A};gift med (${B})\n${C};`, /^Line 2 has “15412650015, 26489010258”, and any/],
    [`fnr;merknad\n${A};ektefelle:${B}.\n${C};`, /^Line 2 has “15412650015, 26489010258”, and any/],
    [`fnr;merknad\n${A};se 26 48 90 102 58\n${C};`, /^Line 2 has “15412650015, 26 48 90 102 58”, and any/],
    [`fnr;navn\n${A}/${B};Test\n${C};Prøve`, /^Line 2 has “15412650015, 26489010258”, and any/],
    [`fnr;navn\n${A} og ${C.slice(1)};Test\n${B};Prøve`, /^Line 2 has “5489010297”, which has ten digits/],
    [`${A}\n${B}\n1,54E+10`, /^Line 3 has “1,54E\+10”, which a spreadsheet has rounded/],
    ['fnr', /has no ident or event id/],
    ['', /is empty/],
    ['\n \r\n\t\n;;\n\u200b', /is empty/],
    [Array.from({ length: 5001 }, (_, i) => 15412600000 + i).join('\n'), /5001 items. Take at most 5000/],
  ])('is refused (%#)', (pasted, why) => {
    expect(() => parsePastedIdList(pasted)).toThrow(why);
  });

  test('is refused with all its bad lines at once, and no good one', () => {
    const cells = [
      'fnr;navn',
      'ukjent;a',
      ';b',
      `c;${D}`,
      `${A};d`,
      '1,54E+10;e',
      `${C.slice(1)};f`,
      `${B};g`,
    ];
    const sentences = [
      /^Line 2 .* no ident/,
      /^Line 3 .* no ident/,
      /^Line 4 .* another column/,
      /^Line 6 .* rounded/,
      /^Line 7 .* ten digits/,
    ].map((sentence) => expect.stringMatching(sentence));
    expect(() => parsePastedIdList(cells.join('\n'))).toThrow(expect.objectContaining({ sentences }));
  });

  test('reads an id in a sentence, and takes no digits of it for an ident', () => {
    const id = '1f2e6745-b5df-4129-851f-15412650015a';
    expect(parsePastedIdList(`Se (DØD_${id}).`)).toMatchObject({
      ider: [{ value: `DØD_${id}` }],
      identer: [],
    });
  });
});

describe('a search', () => {
  test.each([
    [` 154126 50015 `, { ident: A }],
    [`"154126–50015"`, { ident: A }],
    [`99${A}`, { ident: `99${A}` }],
    [`${A}.00`, { ident: A }],
    [ID.toUpperCase(), { hendelse: ID.toUpperCase() }],
    [`hendelse-${ID}`, { hendelse: `hendelse-${ID}` }],
    [`FØDSEL_${ID}_2`, { hendelse: `FØDSEL_${ID}_2` }],
    ['journalpost-bid-30000001', { journalpost: 'BID-30000001' }],
    ['1F2E6745', { kortId: '1f2e6745' }],
    ['30000077', { number: '30000077', kortId: '30000077' }],
    ['oppgave-17', { number: '17' }],
    ['Oppgave \t 17', { number: '17' }],
    ['Sak 0600001', { number: '0600001' }],
    ['Søknad 50000001', { behandling: 'soknad-50000001' }],
    ['behandling-7001', { behandling: 'behandling-7001' }],
  ])('for %j is understood', (typed, sought) => {
    expect(parseSearchText(typed)).toEqual(sought);
  });

  test.each([
    '154126,50015',
    '154126/50015',
    '154126_50015',
    '15412650O15',
    'l5412650015',
    A.slice(1),
    `fnr ${A}`,
    `fnr-${A}`,
    `hendelse-${A}`,
    `BID-${A}`,
    `${ID} ${A}`,
    'Testesen',
    'Anne-Lise',
  ])('for %j gives nothing to put in an address', (typed) => {
    expect(() => parseSearchText(typed)).toThrow('neither an ident nor an id');
  });
});
