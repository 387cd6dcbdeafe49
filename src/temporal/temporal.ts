import {
  Client,
  Connection,
  type ConnectionLike,
  type ConnectionOptions,
  isGrpcServiceError,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type WorkflowStartOptions,
} from '@temporalio/client';
import type { FlowName } from '../domain/flow-names';
import { Failure } from '../runtime/failure';
import { workflowStatusQuery, type WorkflowStatus } from '../workflows/signals';

const CALL_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 2000;

/** How many calls a batch of work makes at a time. */
export const MAX_CONCURRENT_TEMPORAL_CALLS = 20;

export interface TemporalSettings extends Pick<ConnectionOptions, 'tls'> {
  address: string;
  namespace: string;
  apiKey?: string;
  uiUrl?: string;
  /** The Temporal UI then marks the workflows that this process starts, and its workers. */
  shadow?: boolean;
}

/** All that it takes to start one workflow. */
export interface WorkflowStartSpec extends Pick<
  WorkflowStartOptions,
  'workflowId' | 'typedSearchAttributes' | 'staticSummary' | 'memo' | 'priority'
> {
  workflowType: string;
  taskQueue: FlowName;
  args: [unknown];
}

export function findGrpcError(
  error: unknown,
): { code: number; details: string; message: string } | undefined {
  if (isGrpcServiceError(error)) return error;
  return error instanceof Error ? findGrpcError(error.cause) : undefined;
}

/** The service's connection to Temporal. It connects when first used, and every call has a deadline. */
export class TemporalClient {
  readonly connection: Connection;
  private readonly client: Client;
  /** By task queue, while this process has a worker on it. */
  private readonly besideWorker = new Map<string, Client>();

  constructor(readonly settings: TemporalSettings) {
    const { address, namespace, tls, apiKey } = settings;
    // gRPC's default would wait up to two minutes before it tries a server again.
    const channelArgs = { 'grpc.max_reconnect_backoff_ms': 3000 };
    this.connection = Connection.lazy({ address, tls, apiKey, channelArgs });
    this.client = new Client({
      namespace,
      connection: this.connection,
      // A terminated run would otherwise answer that it is still waiting.
      workflow: { queryRejectCondition: 'NOT_COMPLETED_CLEANLY' },
    });
  }

  /** Nothing personal is ever sent to Temporal, so its reasons can be shown. */
  async call<T>(
    request: (client: Client) => Promise<T>,
    timeoutMs = CALL_TIMEOUT_MS,
    client = this.client,
  ): Promise<T> {
    try {
      return await client.withDeadline(Date.now() + timeoutMs, () => request(client));
    } catch (error) {
      if (error instanceof Failure) throw error;
      // A worker's connection gives the server's text as the message, and no details.
      const cause = findGrpcError(error);
      throw new Failure('TEMPORAL_FAILED', cause?.details || (cause ?? (error as Error)).message);
    }
  }

  /** Throws unless the server answers, and has our namespace. */
  async ping(): Promise<void> {
    const { namespace } = this.settings;
    await this.call(({ workflowService }) => workflowService.describeNamespace({ namespace }));
  }

  /** Sends this queue's starts over its worker's connection, until what it gives is called. */
  startBeside(taskQueue: string, connection: ConnectionLike): () => void {
    this.besideWorker.set(taskQueue, new Client({ namespace: this.settings.namespace, connection }));
    return () => this.besideWorker.delete(taskQueue);
  }

  /**
   * Starts the workflow unless it is running, and tells whether it did.
   * A worker here gets its first task with the answer, which saves a tenth of an event's time.
   */
  start(spec: WorkflowStartSpec): Promise<boolean> {
    const beside = this.besideWorker.get(spec.taskQueue);
    const options = { ...this.optionsOf(spec), requestEagerStart: beside !== undefined };
    const start = ({ workflow }: Client): Promise<boolean> =>
      workflow.start(spec.workflowType, options).then(
        () => true,
        (error: unknown) => {
          if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
          throw error;
        },
      );
    return this.call(start, CALL_TIMEOUT_MS, beside);
  }

  /** Starts the workflow afresh, and ends a run that is in the way. */
  async replace(spec: WorkflowStartSpec): Promise<void> {
    await this.call(({ workflow }) =>
      workflow.start(spec.workflowType, {
        ...this.optionsOf(spec),
        workflowIdConflictPolicy: 'TERMINATE_EXISTING',
      }),
    );
  }

  /** Signals the workflow, and starts it first if it is gone. */
  async signal(spec: WorkflowStartSpec, signal: { name: string }, ...signalArgs: string[]): Promise<void> {
    await this.call(({ workflow }) =>
      workflow.signalWithStart(spec.workflowType, {
        ...this.optionsOf(spec),
        signal: signal.name,
        signalArgs,
      }),
    );
  }

  /** Null when there is no such workflow, or no worker answers in time. */
  status(workflowId: string): Promise<WorkflowStatus | null> {
    const query = ({ workflow }: Client): Promise<WorkflowStatus> =>
      workflow.getHandle(workflowId).query(workflowStatusQuery);
    return this.call(query, QUERY_TIMEOUT_MS).catch(() => null);
  }

  urlOf(workflowId: string): string | null {
    const { uiUrl, namespace } = this.settings;
    return uiUrl ? `${uiUrl}/namespaces/${encodeURIComponent(namespace)}/workflows/${workflowId}` : null;
  }

  private optionsOf(spec: WorkflowStartSpec): WorkflowStartSpec {
    if (!this.settings.shadow) return spec;
    return {
      ...spec,
      staticSummary: `Started by a SHADOW: ${spec.staticSummary ?? ''}`,
      memo: { shadow: true },
    };
  }

  close(): Promise<void> {
    return this.connection.close();
  }
}

export function ignoreWorkflowNotFound(error: unknown): undefined {
  if (error instanceof WorkflowNotFoundError) return undefined;
  throw error;
}
