// Every view but the first screen, which is shown before these are loaded.

import { audit } from './audit.js';
import { bulk } from './bulk.js';
import { deadLetter, deadLetters } from './dead-letters.js';
import { hendelse, hendelser } from './hendelse.js';
import { avvik, journalpost, journalposter } from './journalpost.js';

export { search } from './search.js';

/** By their names in the address. */
export const VIEWS = new Map(
  Object.entries({
    hendelse,
    hendelser,
    journalpost,
    journalposter,
    avvik,
    audit,
    many: bulk,
    'dead-letter': deadLetter,
    'dead-letters': deadLetters,
  }),
);
