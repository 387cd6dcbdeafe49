import { createHmac } from 'node:crypto';
import { usableIdenter } from '../../domain/ident';
import { FatalSetupFailure } from '../../runtime/failure';
import type { Sql } from '../database';

export type IdentHasher = (identer: readonly string[]) => string[];

/** Keyed, because a plain hash of eleven digits can be reversed by trying them all. */
export const createIdentHasher =
  (key: string): IdentHasher =>
  (identer) =>
    identer.map((ident) => createHmac('sha256', key).update(ident).digest().toString('base64url', 0, 15));

/** Whether `hash` made the newest stored hashes, as far as an event that still has its idents can tell. */
async function fitsStoredEvents(sql: Sql, hash: IdentHasher): Promise<boolean> {
  const [newest] = await sql<{ identer: string[]; hashes: string[] }>(
    `SELECT payload->'personidenter' AS identer, person_hasher AS hashes FROM inngaaende_hendelse
     WHERE payload IS NOT NULL AND person_hasher <> '{}' ORDER BY mottatt DESC LIMIT 1`,
  );
  return !newest || hash(usableIdenter(newest.identer)).every((one) => newest.hashes.includes(one));
}

const fingerprintOf = (hash: IdentHasher): string | undefined => hash(['fingerprint'])[0];

/** Refuses any other key than the database's. A fingerprint that has been set to null lets any key in. */
export async function requireSameIdentHashKey(sql: Sql, hash: IdentHasher): Promise<void> {
  const [bound] = await sql<{ verdi: string | null }>(
    "SELECT verdi FROM oppsett WHERE navn = 'IDENT_HASH_KEY'",
  );
  if (bound ? [null, fingerprintOf(hash)].includes(bound.verdi) : await fitsStoredEvents(sql, hash)) return;
  throw new FatalSetupFailure(
    'WRONG_KEY',
    'IDENT_HASH_KEY is not the key that this database was written with. To change it on purpose, see docs/deploy.md',
  );
}

/** Binds the database to this key, unless it has another. */
export async function bindDatabaseToHashKey(sql: Sql, hash: IdentHasher): Promise<void> {
  await requireSameIdentHashKey(sql, hash);
  await sql(
    "INSERT INTO oppsett VALUES ('IDENT_HASH_KEY', $1) ON CONFLICT (navn) DO UPDATE SET verdi = coalesce(oppsett.verdi, $1)",
    [fingerprintOf(hash)],
  );
  // Another replica may have come first.
  await requireSameIdentHashKey(sql, hash);
}
