import { onlyRow, type Sql } from './database';

/** A restored backup has the same id, and any other database has its own. */
export async function databaseId(sql: Sql): Promise<string> {
  return onlyRow(await sql<{ verdi: string }>("SELECT verdi FROM oppsett WHERE navn = 'DATABASE_ID'")).verdi;
}
