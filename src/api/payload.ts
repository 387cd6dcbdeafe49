import { findIdenterIn } from '../domain/ident';
import { isPacked } from '../kafka/packed';
import { MAX_BULK } from './fields';
import type { Subject } from './route';

/** The people in a dead letter. Its bytes may be unreadable, so they are found as runs of digits. */
export function subjectOf(letter: { id: number; value?: Buffer; avslag?: string | null }): Subject {
  const { id, value = Buffer.alloc(0), avslag } = letter;
  const identer = findIdenterIn(`${value.toString('latin1')}\n${avslag ?? ''}`);
  const [ident = null, ...andreIdenter] = identer.slice(0, MAX_BULK);
  const subject = { objekt: `dead-letter-${id}`, ident, andreIdenter };
  if (isPacked(value)) return { ...subject, uncheckable: 'is still packed' };
  return identer.length > MAX_BULK
    ? { ...subject, uncheckable: `has more than ${MAX_BULK} idents` }
    : subject;
}
