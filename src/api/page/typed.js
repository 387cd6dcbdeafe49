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

/** Event ids and idents from a pasted list. Throws, with the line, at an item that is neither. */
export function readList(pasted) {
  const [ider, identer] = [new Set(), new Set()];
  const lines = pasted.split(/\r\n?|\n/);
  const first = lines.findIndex((line) => line.trim());
  for (const [index, line] of lines.entries()) {
    const isHeader = index === first && !HAS_DIGIT.test(line);
    const cells = isHeader ? [] : line.split(/[,;\t]/).map((cell) => cell.replace(/["'=]/g, '').trim());
    for (const item of cells.flatMap((cell) => (isIdent(cell) ? cell : cell.split(/\s+/))).filter(Boolean)) {
      if (isIdent(item)) identer.add(digitsOf(item));
      else if (/^\d{10}$/.test(item))
        throw new Error(`Line ${index + 1} has ten digits. A spreadsheet may have dropped a leading zero`);
      else if (/^[\p{L}\d_-]+$/u.test(item) && HAS_DIGIT.test(item)) ider.add(item);
      else throw new Error(`Line ${index + 1} has something that is neither an ident nor an event id`);
    }
  }
  if (first >= 0 && ider.size + identer.size === 0) throw new Error('The list has only a header');
  return { ...(ider.size > 0 && { ider: [...ider] }), ...(identer.size > 0 && { identer: [...identer] }) };
}
