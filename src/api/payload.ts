import { findIdenterInText } from '../domain/ident';
import { holdsCompressedData } from '../kafka/packed';
import { MAX_BULK_ITEMS } from './fields';
import type { AuditSubject } from './route';

/** The people in a dead letter. Its bytes may be unreadable, so they are found as runs of digits. */
export function deadLetterAuditSubject(letter: {
  id: number;
  value?: Buffer;
  avslag?: string | null;
}): AuditSubject {
  const { id, value = Buffer.alloc(0), avslag } = letter;
  const identer = findIdenterInText(`${value.toString('latin1')}\n${avslag ?? ''}`);
  const [ident = null, ...andreIdenter] = identer.slice(0, MAX_BULK_ITEMS);
  const subject = { objekt: `dead-letter-${id}`, ident, andreIdenter };
  if (holdsCompressedData(value)) return { ...subject, uncheckable: 'is still packed' };
  return identer.length > MAX_BULK_ITEMS
    ? { ...subject, uncheckable: `has more than ${MAX_BULK_ITEMS} idents` }
    : subject;
}
