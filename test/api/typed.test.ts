import { readList } from '../../src/api/page/typed.js';

const [A, B] = ['15412650015', '26489010258'];
const ID = '1f2e6745-b5df-4129-851f-c8b2d5c50653';

test.each([
  `${A}\n${B}`,
  `\uFEFFFødselsnummer\r\n${A}\r\n\r\n${B}\r\n`,
  `fnr (11 siffer)\n${A}, ${B}`,
  `Feilmeldte dødsfall 30.12.2026\n"${A}";"${B}"`,
  `fnr;navn;dato\n${A};Test Testesen;30.12.2026\n${B};Prøve Person;2026-12-30`,
  `154126 50015\t${B}\n${A}`,
])('a pasted list gives its idents: %j', (pasted) => {
  expect(readList(pasted)).toEqual({ identer: [A, B] });
});

test('event ids may be among them, also on the first line', () => {
  expect(readList(`e-1\nDØD_${ID};${A}`)).toEqual({ ider: ['e-1', `DØD_${ID}`], identer: [A] });
});

test.each([
  [`fnr ${A.slice(1)}`, 'Line 1 has something'],
  [`${A};${B.slice(1)}`, 'Line 1 has ten digits'],
  [`${A}\n1,54E+10`, 'Line 2 has something'],
  [`${A}\nukjent`, 'Line 2 has something'],
  ['fnr', 'only a header'],
])('%j is refused', (pasted, why) => {
  expect(() => readList(pasted)).toThrow(why);
});
