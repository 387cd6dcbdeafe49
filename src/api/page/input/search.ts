import { IDENT_FORMAT_HINT, parseTypedIdent, looksLikeHendelseId, cleanPastedText } from './forms';

export type SearchTarget =
  | { ident: string }
  | { hendelse: string }
  | { journalpost: string }
  | { behandling: string }
  /** Text without a prefix can be a number of arbeidsflyt's, the short id of an event, or both. */
  | { number?: string; kortId?: string };

/** What a search is for. Throws at text that has the form of none of them. */
export function parseSearchText(typed: string): SearchTarget {
  const text = cleanPastedText(typed).replace(/\s+/g, ' ');
  const ident = parseTypedIdent(text);
  if (ident) return { ident };
  const journalpost = /^(?:journalpost-)?((?:BID|JOARK)-\d{1,10})(?::\d{1,10})?$/i.exec(text)?.[1];
  if (journalpost) return { journalpost: journalpost.toUpperCase() };
  const [, kind, id] = /^(behandling|s[oø]knad)[ -]([1-9]\d{0,9})$/.exec(text.toLowerCase()) ?? [];
  if (id) return { behandling: `${kind === 'behandling' ? kind : 'soknad'}-${id}` };
  // A saksnummer has seven digits, and begins with its year.
  const number = /^(?:(?:oppgave|sak)[ -])?([1-9]\d{0,8}|0(?!0{6})\d{6})$/i.exec(text)?.[1];
  const kortId = /^[\da-f]{8}$/i.exec(text)?.[0].toLowerCase();
  if (number ?? kortId) return { number, kortId };
  if (looksLikeHendelseId(text)) return { hendelse: text };
  throw new Error(
    `That is neither an ident nor an id. ${IDENT_FORMAT_HINT} An event's id is a UUID or its first eight characters, a journalpost is BID-n or JOARK-n, and an oppgave, sak, søknad or behandling is a number.`,
  );
}
