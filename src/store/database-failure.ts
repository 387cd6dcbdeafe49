import pg from 'pg';
import { Failure } from '../runtime/failure';

/** Words for the SQLSTATEs that on-call is most likely to meet. */
const MEANINGS: Record<string, string> = {
  '25006': 'the database is read-only',
  '42501': 'the database user lacks a privilege',
  '53100': "the database's disk is full",
  '53200': 'the database is out of memory',
  '53300': 'the database has too many connections',
  '57014': 'a statement took too long, or was cancelled',
};

/** pg tells these apart only by their text. */
const DRIVER_ERRORS: Record<string, [code: string, detail: string]> = {
  'timeout exceeded when trying to connect': [
    'DATABASE_POOL_FULL',
    "all of this replica's connections are busy",
  ],
  'Query read timeout': ['DATABASE_TIMEOUT', 'the database did not answer in time'],
};

/** PostgreSQL's messages quote values, so they never go on. The names in an error, and our statements, hold none. */
export class DatabaseFailure extends Failure {
  override readonly logFields: object;

  constructor(error: unknown, statement?: string) {
    super(...nameOf(error));
    const { table, column, constraint, routine, syscall, code } = error as pg.DatabaseError &
      NodeJS.ErrnoException;
    this.logFields = {
      statement: statement?.replace(/\s+/g, ' '),
      ...(syscall ? { errno: code } : { table, column, constraint, routine }),
    };
  }

  /** PostgreSQL cannot hold one of the statement's values, so the same values will be refused again. */
  get refusesData(): boolean {
    // 54000 is a value that is too large for its index.
    return /^DATABASE_(22|54000)/.test(this.code);
  }

  /** The database is up, and yet any other work may fail in the same way. */
  get hindersAllWork(): boolean {
    return /^DATABASE_(25006|42501|53|58|POOL_FULL)/.test(this.code);
  }
}

function nameOf(error: unknown): [code: string, detail?: string] {
  if (error instanceof pg.DatabaseError)
    return [`DATABASE_${error.code ?? 'ERROR'}`, MEANINGS[error.code ?? '']];
  return DRIVER_ERRORS[(error as Error).message] ?? ['DATABASE_UNREACHABLE'];
}
