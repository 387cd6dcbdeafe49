// The kinds of ident (an id of a person) are told apart by length alone. Their check digits are not tested, since the
// rule for those digits changes in 2032, and since PDL decides which idents exist.

export const isAktoerId = (ident: string): boolean => /^\d{13}$/.test(ident);

/** Any id of 11 digits: a fødselsnummer (the national id), a D-number, or an NPID, which is a third kind in PDL. */
export const isPersonIdent = (ident: string): boolean => /^\d{11}$/.test(ident);

/** A D-number has 40 added to the day. */
export const isDNummer = (ident: string): boolean => /^[4-7]\d{10}$/.test(ident);

/** A text this long is no ident of any kind, and is not stored. */
export const couldBeIdent = (text: string): boolean => text.length <= 100;

/** The idents that name a person, best first: fødselsnummer, D-number, aktørId. */
export function usableIdenter(identer: readonly string[]): string[] {
  const personIdenter = identer.filter(isPersonIdent);
  const fnr = personIdenter.filter((ident) => !isDNummer(ident));
  return [...new Set([...fnr, ...personIdenter, ...identer.filter(isAktoerId)])];
}

/**
 * Matches 11 or 13 digits in a row. The 11 may have a space, a dash or a point after the first six, which are a date.
 * Avro puts a text's length in the byte before it (0x16 for 11, 0x1a for 13). After such a byte the digits match even
 * if another digit follows, since that one belongs to the next field.
 */
// eslint-disable-next-line no-control-regex -- Those bytes are control characters.
const IDENT_IN_TEXT = /(?<=\x16)\d{11}|(?<=\x1a)\d{13}|(?<!\d)(\d{13}|\d{6}(?:[ .-]|\xc2?\xa0)?\d{5})(?!\d)/g;

/** What looks like idents in text or bytes of any form, best first. */
export function findIdenterInText(text: string): string[] {
  // The second reading is for UTF-16, and for JSON that escapes digits.
  const plain = text
    .replaceAll('\0', '')
    .replace(/\\u00([2-7][\da-f])/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  const found = `${text}\n${plain}`.match(IDENT_IN_TEXT) ?? [];
  return usableIdenter(found.map((ident) => ident.replace(/\D/g, '')));
}
