import pg from 'pg';
import { OSLO_TIME_ZONE } from '../../domain/dates';

/** The columns, limits and defaults of the two tables of fp-mottak that the cut-over touches. */
const TABLES = `
  CREATE TABLE IF NOT EXISTS inngaaende_hendelse (
    hendelse_id varchar(100) PRIMARY KEY, type varchar(100) NOT NULL, tidligere_hendelse_id varchar(100), payload text,
    opprettet_av varchar(20) NOT NULL DEFAULT 'VL', opprettet_tid timestamp(3) DEFAULT now(),
    endret_av varchar(20), endret_tid timestamp(3), haandteres_etter timestamp(3),
    haandtert_status varchar(100) NOT NULL DEFAULT 'MOTTATT', sendt_tid timestamp(3));
  CREATE TABLE IF NOT EXISTS prosess_task (
    id numeric PRIMARY KEY, task_type varchar(50) NOT NULL, prioritet numeric(3) NOT NULL DEFAULT 0,
    status varchar(20) NOT NULL DEFAULT 'KLAR', task_parametere varchar(4000), task_gruppe varchar(250),
    neste_kjoering_etter timestamp(3), opprettet_av varchar(20) DEFAULT 'VL');
  CREATE SEQUENCE IF NOT EXISTS seq_prosess_task;
  CREATE SEQUENCE IF NOT EXISTS seq_prosess_task_gruppe`;

/** A row of `inngaaende_hendelse`, as far as the stand-in reads it. */
export interface SimFpMottakEventRow {
  hendelse_id: string;
  type: string;
  tidligere_hendelse_id: string | null;
  payload: string | null;
  haandtert_status: string;
  sendt: boolean;
  /** `opprettet_tid` and `haandteres_etter`, as instants. */
  received: Date;
  due: Date;
}

export type FpMottakTaskType =
  'hendelser.vurderSortering' | 'hendelser.grovsorter' | 'hendelser.sendHendelse';

export interface SimFpMottakTask {
  id: string;
  task_type: FpMottakTaskType;
  task_parametere: string;
}

/** fp-mottak's database. Its times are Oslo's, without a zone. */
export class SimFpMottakDatabase {
  private constructor(
    readonly url: string,
    private readonly client: pg.Client,
  ) {}

  /** Makes the database beside the service's own, unless it is there already. */
  static async open(serviceUrl: string): Promise<SimFpMottakDatabase> {
    const url = new URL(serviceUrl);
    url.pathname += '_fpmottak';
    const name = url.pathname.slice(1);
    const server = new pg.Client(serviceUrl);
    await server.connect();
    const { rowCount } = await server.query('SELECT FROM pg_database WHERE datname = $1', [name]);
    if (!rowCount) await server.query(`CREATE DATABASE ${pg.escapeIdentifier(name)}`);
    await server.end();

    const client = new pg.Client({ connectionString: url.href, options: `-c timezone=${OSLO_TIME_ZONE}` });
    await client.connect();
    await client.query(TABLES);
    return new SimFpMottakDatabase(url.href, client);
  }

  async find(hendelseId: string | null): Promise<SimFpMottakEventRow | undefined> {
    return (await this.rowsWhere('hendelse_id = $1', hendelseId))[0];
  }

  /** fp-mottak follows one fork of a chain, and only through events that have not left MOTTATT. */
  async waitingSuccessor({ hendelse_id }: SimFpMottakEventRow): Promise<SimFpMottakEventRow | undefined> {
    return (
      await this.rowsWhere("tidligere_hendelse_id = $1 AND haandtert_status = 'MOTTATT'", hendelse_id)
    )[0];
  }

  async insert(
    row: Pick<SimFpMottakEventRow, 'hendelse_id' | 'type' | 'tidligere_hendelse_id' | 'payload'>,
  ): Promise<void> {
    await this.client.query(
      'INSERT INTO inngaaende_hendelse (hendelse_id, type, tidligere_hendelse_id, payload) VALUES ($1, $2, $3, $4)',
      [row.hendelse_id, row.type, row.tidligere_hendelse_id, row.payload],
    );
  }

  /** Changes a row by the given SQL assignments, whose parameters begin at $2. */
  async update(
    { hendelse_id }: Pick<SimFpMottakEventRow, 'hendelse_id'>,
    assignments: string,
    ...values: unknown[]
  ): Promise<void> {
    await this.client.query(
      `UPDATE inngaaende_hendelse SET ${assignments}, endret_av = 'VL', endret_tid = now() WHERE hendelse_id = $1`,
      [hendelse_id, ...values],
    );
  }

  async addTask(
    taskType: FpMottakTaskType,
    row: Pick<SimFpMottakEventRow, 'hendelse_id' | 'type'>,
    due = new Date(),
  ): Promise<void> {
    await this.client.query(
      `INSERT INTO prosess_task (id, task_gruppe, task_type, task_parametere, neste_kjoering_etter)
       VALUES (nextval('seq_prosess_task'), nextval('seq_prosess_task_gruppe'), $1, $2, $3::timestamptz)`,
      [taskType, `hendelse.id=${row.hendelse_id}\nhendelse.type=${row.type}\n`, due],
    );
  }

  /** fp-mottak's task library never picks a task that has no group. */
  async dueTasks(): Promise<SimFpMottakTask[]> {
    const { rows } = await this.client.query<SimFpMottakTask>(
      `SELECT * FROM prosess_task WHERE status = 'KLAR' AND task_gruppe IS NOT NULL AND task_type LIKE 'hendelser.%'
         AND (neste_kjoering_etter IS NULL OR neste_kjoering_etter <= now()) ORDER BY id FOR UPDATE`,
    );
    return rows;
  }

  async endTask({ id }: SimFpMottakTask, status: 'FERDIG' | 'FEILET'): Promise<void> {
    await this.client.query('UPDATE prosess_task SET status = $2 WHERE id = $1', [id, status]);
  }

  /** What fp-mottak deletes at 02:01. */
  async deleteOldRows(): Promise<void> {
    await this.client.query(
      `DELETE FROM inngaaende_hendelse WHERE haandtert_status = 'HÅNDTERT'
         AND (payload IS NULL OR coalesce(sendt_tid, opprettet_tid) < now() - interval '12 weeks')`,
    );
  }

  async inTransaction(work: () => Promise<void>): Promise<void> {
    await this.client.query('BEGIN');
    // PostgreSQL turns the COMMIT of a transaction in which a statement has failed into a rollback.
    await work().finally(() => this.client.query('COMMIT'));
  }

  close(): Promise<void> {
    return this.client.end();
  }

  private async rowsWhere(condition: string, value: string | null): Promise<SimFpMottakEventRow[]> {
    const { rows } = await this.client.query<SimFpMottakEventRow>(
      `SELECT *, sendt_tid IS NOT NULL AS sendt, opprettet_tid::timestamptz AS received,
         haandteres_etter::timestamptz AS due
       FROM inngaaende_hendelse WHERE ${condition}`,
      [value],
    );
    return rows;
  }
}
