// What idents and ids look like. Ids go into addresses, so nothing that could be a mistyped ident may pass for one.

/** A UUID, also as Temporal or FP-Sak writes it: with a prefix, and with the number of a delivery. */
export const HENDELSE_UUID_PATTERN = String.raw`(?:hendelse-|\p{L}{1,20}_)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?:_\d{1,3})?`;
const UUID = new RegExp(`^${HENDELSE_UUID_PATTERN}$`, 'iu');

/** An event id that is no UUID, such as `e-1` from a test topic. It has too few digits to hold even a date of birth. */
const LABEL = /^(?=(?:\D*\d){1,5}\D*$)\p{L}+[_-][\w-]{1,60}$/u;

export const looksLikeHendelseId = (text: string): boolean => UUID.test(text) || LABEL.test(text);

/** Removes what copying and pasting drags along: invisible characters, quotes, and a spreadsheet's `="…"`. */
export const cleanPastedText = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/^[\s="'‘’“”«»]+|[\s"'‘’“”«»]+$/g, '');

/**
 * An ident, with or without its leading zero, beside another number such as a row number. Joined, the two
 * could pass for another ident.
 */
const TWO_NUMBERS = /\d\s+(\d{10}|\d{6}\s\d{5})|(\d{10}|\d{6}\s\d{5})\s+\d/;

/** The digits of a fødselsnummer or aktørId, which may be grouped, or formatted as a number that has lost none. */
export function parseTypedIdent(text: string): string | undefined {
  if (TWO_NUMBERS.test(text)) return undefined;
  const digits = text
    .replace(/^(\d{6})[.\p{Pd}](\d{5})$/u, '$1$2')
    .replace(/^(\d)[.,](\d{10}(?=E\+?10$)|\d{12}(?=E\+?12$)).*/i, '$1$2')
    .replace(/^\d\d?(?:\.\d{3}){3,4}$/, (grouped) => grouped.replaceAll('.', ''))
    .replace(/[.,]00?$/, '')
    .replace(/\s/g, '');
  return /^(\d{11}|\d{13})$/.test(digits) ? digits : undefined;
}

export const IDENT_FORMAT_HINT =
  'A fødselsnummer has 11 digits and an aktørId 13, with nothing else in the field.';
