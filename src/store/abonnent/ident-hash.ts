import { createHmac } from 'node:crypto';
import { brukbareIdenter } from '../../domain/ident';
import { SetupFailure } from '../../runtime/failure';
import { only, type Sql } from '../database';

export type IdentHasher = (identer: readonly string[]) => string[];

/** Keyed, because a plain hash of eleven digits can be reversed by trying them all. */
export const identHasher =
  (key: string): IdentHasher =>
  (identer) =>
    identer.map((ident) => createHmac('sha256', key).update(ident).digest().toString('base64url', 0, 15));

/** Whether `hash` made the newest stored hashes, as far as an event that still has its idents can tell. */
async function fitsStoredEvents(sql: Sql, hash: IdentHasher): Promise<boolean> {
  const [newest] = await sql<{ identer: string[]; hasher: string[] }>(
    `SELECT payload->'personidenter' AS identer, person_hasher AS hasher FROM inngaaende_hendelse
     WHERE payload IS NOT NULL AND person_hasher <> '{}' ORDER BY mottatt DESC LIMIT 1`,
  );
  return !newest || hash(brukbareIdenter(newest.identer)).every((one) => newest.hasher.includes(one));
}

/** Binds the database to its first key, and refuses any other. A fingerprint that is set to null takes the next. */
export async function claimHashKey(sql: Sql, hash: IdentHasher): Promise<void> {
  const [fingerprint] = hash(['fingerprint']);
  const isBound = (await sql("SELECT FROM oppsett WHERE navn = 'IDENT_HASH_KEY'")).length > 0;
  if (isBound || (await fitsStoredEvents(sql, hash))) {
    const bound = await sql<{ verdi: string }>(
      `INSERT INTO oppsett VALUES ('IDENT_HASH_KEY', $1)
       ON CONFLICT (navn) DO UPDATE SET verdi = coalesce(oppsett.verdi, $1) RETURNING verdi`,
      [fingerprint],
    );
    if (only(bound).verdi === fingerprint) return;
  }
  throw new SetupFailure(
    'WRONG_KEY',
    'IDENT_HASH_KEY is not the key that this database was written with. To change it on purpose, see docs/deploy.md',
  );
}
