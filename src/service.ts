import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { RequestHandler } from 'express';
import { collectDefaultMetrics } from 'prom-client';
import { createPersonAccessCheck } from './api/access';
import { createExpressApp, type HealthChecks } from './api/app';
import { auditRoutes } from './api/audit';
import { createEntraAuthenticator } from './api/auth';
import { deadLetterRoutes } from './api/dead-letters';
import { flowControlRoutes } from './api/flows';
import { personSearchRoutes } from './api/person';
import { answerUnreadableRequest } from './api/problem';
import type { ServiceConfig } from './config';
import { traceExportProtocol } from './config/tracing';
import { createConfiguredFlows } from './flows';
import { createSharedServices, tilgangsmaskinHttpClient } from './flows/core';
import type { SharedServices, FlowDefinition } from './flows/flow';
import { FlowRunner } from './flows/runner';
import { sendWaitingAuditEntries } from './store/audit';
import { sendAuditToArcSight } from './clients/cef';
import { safeErrorMessage, Failure } from './runtime/failure';
import { log } from './telemetry/log';
import { metricsRegistry, scrapeTimeGauges } from './telemetry/metrics';
import { startTracing } from './telemetry/tracing';
import {
  retryUntilSuccess,
  repeatUntilStopped,
  sleepUnlessStopped,
  waitUnlessStopped,
} from './runtime/supervise';
import { installTemporalRuntime } from './temporal/runtime';

/** Readiness waits this long for Kafka, so that `latest` is settled first, and then ignores it. */
const KAFKA_PATIENCE_MS = 5000;
const AUDIT_INTERVAL_MS = 1000;

function healthOf(
  { db }: SharedServices,
  runners: FlowRunner[],
  started: () => boolean,
  sdkMetrics: () => Promise<string>,
): HealthChecks {
  return {
    started,
    liveness: () => runners.flatMap((runner) => runner.liveness()),
    readiness: async () =>
      started()
        ? db.sql('SELECT 1').then(
            () => [],
            (error: unknown) => [safeErrorMessage(error)],
          )
        : ['starting or stopping'],
    async metrics() {
      const readings = started() ? await Promise.all(runners.map((runner) => runner.measure())) : [];
      for (const gauge of Object.values(scrapeTimeGauges)) gauge.reset();
      for (const set of readings) set();
      // The alerts need ours, whatever has become of the SDK's.
      return (await metricsRegistry.metrics()) + (await sdkMetrics().catch(() => ''));
    },
  };
}

async function listen(
  core: SharedServices,
  flows: FlowDefinition[],
  runners: FlowRunner[],
  health: HealthChecks,
  inFront?: RequestHandler,
): Promise<Server> {
  const { settings, db, clock } = core;
  const app = createExpressApp({
    routes: [
      ...flowControlRoutes(db, runners, clock),
      ...personSearchRoutes(db, flows),
      ...flows.flatMap(({ routes }) => routes),
      ...deadLetterRoutes(db, flows, clock),
      ...auditRoutes(db, flows),
    ],
    authenticate: createEntraAuthenticator({
      issuer: settings.AZURE_OPENID_CONFIG_ISSUER,
      jwksUri: settings.AZURE_OPENID_CONFIG_JWKS_URI,
      clientId: settings.AZURE_APP_CLIENT_ID,
      preAuthorizedClientIds: settings.AZURE_APP_PRE_AUTHORIZED_APPS,
      driftGroupId: settings.DRIFT_GROUP_ID,
    }),
    health,
    checkAccess: createPersonAccessCheck(tilgangsmaskinHttpClient(core)),
    cef: settings.AUDIT_ADDRESS !== undefined,
    clock,
    inFront,
  });
  const server = createServer(app)
    .on('clientError', answerUnreadableRequest)
    .listen(settings.PORT, settings.HOST);
  await once(server, 'listening').catch((error: unknown) => {
    const { code = 'ERROR' } = error as NodeJS.ErrnoException;
    throw new Failure(
      code,
      `cannot listen on ${settings.HOST} port ${settings.PORT}; choose another with PORT`,
    );
  });
  return server;
}

async function shipAuditUntil({ db, settings }: SharedServices, stop: AbortSignal): Promise<void> {
  if (!settings.AUDIT_ADDRESS) return;
  const { hostname, port } = new URL(`tcp://${settings.AUDIT_ADDRESS}`);
  const ship = (): Promise<void> =>
    sendWaitingAuditEntries(db, (entries) =>
      sendAuditToArcSight({ host: hostname, port: +port }, settings.AUDIT_VENDOR, entries),
    );
  await repeatUntilStopped('Shipping the audit log', AUDIT_INTERVAL_MS, stop, ship);
}

/** What `dev` adds. `serve` has none of it. */
export interface DevModeHooks {
  /** Is given a way to ask which consumers and workers are not running. */
  onReady?: (down: () => string[], stop: AbortSignal) => void;
  inFront?: RequestHandler;
}

/** Runs the service until `stop`. It waits for a database, Temporal or Kafka that is not up yet. */
export async function runService(
  config: ServiceConfig,
  stop: AbortSignal,
  { onReady, inFront }: DevModeHooks = {},
): Promise<void> {
  const sdkMetrics = await installTemporalRuntime();
  collectDefaultMetrics({ register: metricsRegistry });
  const protocol = traceExportProtocol(config.core);
  const stopTracing = protocol && (await startTracing(protocol));
  const core = createSharedServices(config);
  const flows = createConfiguredFlows(core, config);
  const runners = flows.map((flow) => new FlowRunner(core, flow));

  let ready = false;
  const health = healthOf(core, runners, () => ready && !stop.aborted, sdkMetrics);
  const server = await listen(core, flows, runners, health, inFront);
  await retryUntilSuccess('Migrating the database', stop, () => core.db.migrate());

  const running: Awaited<ReturnType<FlowRunner['start']>>[] = [];
  for (const runner of runners) {
    await retryUntilSuccess(
      `Starting ${runner.name}`,
      stop,
      async () => void running.push(await runner.start(stop)),
    );
  }
  const stopped = Promise.all(running.map((flow) => flow.stopped));
  const checked = Promise.all(running.map((flow) => flow.checked));
  await Promise.race([checked, sleepUnlessStopped(KAFKA_PATIENCE_MS, stop), stopped]);
  if (!stop.aborted) {
    ready = true;
    log.info({ flows: core.settings.FLOWS, port: (server.address() as AddressInfo).port }, 'Ready');
    onReady?.(() => runners.flatMap((runner) => runner.down()), stop);
  }

  // Intake, workers and requests wind down side by side. The database goes last, since they all use it.
  const requestsAnswered = waitUnlessStopped(once(server, 'close'), stop).then(async () => {
    log.info('Stopping');
    await once(server.close(), 'close');
  });
  await Promise.all([requestsAnswered, shipAuditUntil(core, stop), stopped]);
  await core.temporal.close();
  await Promise.all([core.db.close(), stopTracing?.()]);
  log.info('Stopped');
}
