import { isAktoerId, isPersonIdent } from '../../ident';

/** A journalpost's one name in this service: `BID-n` in Bidrag's own archive, `JOARK-n` in Joark. */
export type JournalpostId = `${'BID' | 'JOARK'}-${string}`;

/** An id as it was written. `BIF` marks a forsendelse, an outgoing letter, which never has a JFR. */
export interface UnresolvedJournalpostId {
  prefiks: 'BID' | 'JOARK' | 'BIF' | null;
  nummer: string;
}

/** Takes `BID-n`, `n` and `BID-n:n`. With 17 digits the longest of them still fits Oppgave's 40 characters. */
export function parseJournalpostId(text: string): UnresolvedJournalpostId | null {
  const [, prefiks = null, nummer] =
    /^(?:(BID|JOARK|BIF)-)?(\d{1,17})(?::\2)?$/.exec(text.trim().toUpperCase()) ?? [];
  return nummer ? { prefiks: prefiks as UnresolvedJournalpostId['prefiks'], nummer } : null;
}

/** A number that may identify a person must not be taken for a post's id, since that id becomes a workflow id. */
export const looksLikePersonIdent = ({ prefiks, nummer }: UnresolvedJournalpostId): boolean =>
  !prefiks && (isPersonIdent(nummer) || isAktoerId(nummer));

/** The posts that an id may mean. Joark comes first, since oppgaver normally hold Joark's ids without a prefix. */
export function candidateJournalpostIds({ prefiks, nummer }: UnresolvedJournalpostId): JournalpostId[] {
  if (prefiks === 'BIF') return [];
  return prefiks ? [`${prefiks}-${nummer}`] : [`JOARK-${nummer}`, `BID-${nummer}`];
}

/**
 * Gives null for an outgoing letter or a person's ident. A number without a prefix means the post that we know by that
 * number. If we know none, the number's range tells which archive it is from.
 */
export function resolveJournalpostId(
  id: UnresolvedJournalpostId,
  knownPosts: ReadonlySet<string>,
  fra: 'journalpost' | 'oppgave',
): JournalpostId | null {
  const candidates = candidateJournalpostIds(id);
  if (id.prefiks) return candidates[0] ?? null;
  const known = candidates.find((candidate) => knownPosts.has(candidate));
  if (known) return known;
  if (looksLikePersonIdent(id)) return null;
  const n = Number(id.nummer);
  if (fra === 'journalpost' && n >= 1e9 && n <= 1e10) return null;
  return n >= 18_900_000 && n <= 40_000_000 ? `BID-${id.nummer}` : `JOARK-${id.nummer}`;
}

/**
 * The post that an oppgave names. An id without a prefix can mean a post in either archive. If one of those two
 * already has the oppgave as its JFR, that post is chosen.
 */
export function journalpostIdForOppgave(
  id: UnresolvedJournalpostId,
  knownPosts: Set<string>,
  owner?: JournalpostId,
): JournalpostId | null {
  return owner && candidateJournalpostIds(id).includes(owner)
    ? owner
    : resolveJournalpostId(id, knownPosts, 'oppgave');
}

export const journalpostIdWithoutPrefix = (id: JournalpostId): string => id.slice(id.indexOf('-') + 1);

/** How a new oppgave names the post. */
export const formatJournalpostIdForOppgave = (id: JournalpostId): string =>
  id.startsWith('BID-') ? id : journalpostIdWithoutPrefix(id);

/** Every way in which an oppgave may name the post. */
export const journalpostIdSpellings = (id: JournalpostId): string[] => [
  id,
  journalpostIdWithoutPrefix(id),
  `${id}:${journalpostIdWithoutPrefix(id)}`,
];
