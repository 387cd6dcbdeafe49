import { readDatabaseSettings } from '../config';
import type { FlowName } from '../domain/flow-names';
import { databaseFromSettings } from '../flows/core';
import { Failure } from '../runtime/failure';
import { insertAuditEntries } from '../store/audit';
import { changeFlowState, listFlowsInDatabase } from '../store/flow-state';
import { printToStdout } from './command';

/**
 * `hendelsesflyt restored`: does for every flow in the database what a replica does when it finds the database behind
 * Kafka. It is run while the service is stopped, often from another machine, so it needs only the database's settings.
 */
export async function runDatabaseRestoredCommand(env: NodeJS.ProcessEnv): Promise<number> {
  const db = databaseFromSettings(readDatabaseSettings(env));
  const flows = await listFlowsInDatabase(db.sql);
  if (flows.length === 0)
    throw new Failure('FLOW_NOT_STARTED', 'no flow has been started on this database. Check DB_URL');
  await db.migrate();
  const now = new Date();
  const who = { utfoertAv: 'hendelsesflyt restored', request: 'restored', ident: null, begrunnelse: null };
  await db.transaction(async (sql) => {
    for (const flyt of flows) {
      await changeFlowState(sql, flyt, { kind: 'restore' }, now);
      await insertAuditEntries(sql, [{ ...who, tidspunkt: now, handling: 'update', objekt: flyt }]);
    }
  });
  const paused = (flyt: FlowName): string =>
    `${flyt} is paused, and no longer trusts its records from before now.`;
  const next = 'Start the service, wait until nothing is unread on Kafka, redo what drift did, and continue.';
  await printToStdout([...flows.map(paused), next].join('\n'));
  return 0;
}
