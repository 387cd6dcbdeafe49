// What people type and paste.

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const HAS_DIGIT = /\d/;

const digitsOf = (text) => text.replace(/[\s.-]/g, '');
const isIdent = (text) => /^(\d{11}|\d{13})$/.test(digitsOf(text));

/** What a search is for. Nothing that looks like a mistyped ident is taken for an id, since ids go in addresses. */
export function readSearch(typed) {
  const text = typed.trim().replace(/^["']|["']$/g, '');
  if (isIdent(text)) return { ident: digitsOf(text) };
  if (/^(journalpost-)?(BID|JOARK)-\d{1,10}$/i.test(text)) return { journalpost: text };
  if (/^(oppgave-)?\d{1,9}$/i.test(text)) return { nummer: text.replace(/\D/g, '') };
  if (/\d{10}/.test(digitsOf(text.replace(UUID, '')))) {
    throw new Error('A fødselsnummer has 11 digits and an aktørId 13, with nothing else in the field');
  }
  return { hendelse: text };
}

const DATE = /^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4})$/;
const isEventId = (text) => /^[\p{L}\d_-]+$/u.test(text) && HAS_DIGIT.test(text);

/** The line's items, without the dates and names that a list may have beside them. */
function itemsOf(line) {
  const cells = line.split(/[,;\t]/).map((cell) => cell.replace(/["'=]/g, '').trim());
  const items = cells.flatMap((cell) => (isIdent(cell) ? cell : cell.split(/\s+/))).filter(Boolean);
  const named = items.filter((item) => HAS_DIGIT.test(item) && !DATE.test(item));
  return named.some((item) => isIdent(item) || UUID.test(item)) ? named : items;
}

const isHeader = (line) =>
  !UUID.test(line) && !/\d{10}/.test(digitsOf(line)) && !itemsOf(line).every(isEventId);

/** Event ids and idents from a pasted list. Throws, with the line, at an item that is neither. */
export function readList(pasted) {
  const [ider, identer] = [new Set(), new Set()];
  const lines = pasted.split(/\r\n?|\n/);
  const first = lines.findIndex((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    if (index === first && isHeader(line)) continue;
    for (const item of itemsOf(line)) {
      if (isIdent(item)) identer.add(digitsOf(item));
      else if (/^\d{10}$/.test(item))
        throw new Error(`Line ${index + 1} has ten digits. A spreadsheet may have dropped a leading zero`);
      else if (isEventId(item)) ider.add(item);
      else throw new Error(`Line ${index + 1} has something that is neither an ident nor an event id`);
    }
  }
  if (first >= 0 && ider.size + identer.size === 0) throw new Error('The list has only a header');
  return { ...(ider.size > 0 && { ider: [...ider] }), ...(identer.size > 0 && { identer: [...identer] }) };
}
