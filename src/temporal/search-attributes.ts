import { temporal as proto } from '@temporalio/proto';
import { Failure } from '../runtime/failure';
import { findGrpcError, type TemporalClient } from './temporal';

const { IndexedValueType } = proto.api.enums.v1;
const KEYWORD: number = IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD;
const GRPC = { invalidArgument: 3, alreadyExists: 6, permissionDenied: 7, unimplemented: 12 };

/** What Temporal allows a namespace by default, unless it searches with Elasticsearch. */
const USUAL_KEYWORD_LIMIT = 10;

/** Intake cannot start a workflow without its search attributes. */
const unusable = (name: string, why: string): Failure =>
  new Failure('TEMPORAL_SEARCH_ATTRIBUTE', `${name} ${why}`);

/** Temporal Cloud, for one, leaves a namespace's search attributes to an administrator. */
const isLeftToAdministrator = (error: unknown): boolean =>
  [GRPC.permissionDenied, GRPC.unimplemented].includes(findGrpcError(error)?.code ?? 0);

/** The namespace's own attributes with their types, or null if we may not ask. */
function listAttributes(temporal: TemporalClient): Promise<Record<string, number> | null> {
  const { namespace } = temporal.settings;
  return temporal.call(() =>
    temporal.connection.operatorService.listSearchAttributes({ namespace }).then(
      ({ customAttributes }) => customAttributes,
      (error: unknown) => {
        if (isLeftToAdministrator(error)) return null;
        throw error;
      },
    ),
  );
}

function requireKeywords(registered: Record<string, number>, names: string[]): void {
  for (const name of names) {
    const type = registered[name] ?? KEYWORD;
    if (type === KEYWORD) continue;
    const typeName = IndexedValueType[type]?.replace('INDEXED_VALUE_TYPE_', '') ?? type;
    throw unusable(name, `has the type ${typeName}. Remove it, and register it as a Keyword`);
  }
}

async function register(temporal: TemporalClient, name: string): Promise<void> {
  const { namespace } = temporal.settings;
  const request = { namespace, searchAttributes: { [name]: KEYWORD } };
  await temporal.call(() =>
    temporal.connection.operatorService.addSearchAttributes(request).catch((error: unknown) => {
      const cause = findGrpcError(error);
      if (cause?.code === GRPC.alreadyExists) return;
      if (cause?.code === GRPC.invalidArgument)
        throw unusable(name, `cannot be registered: ${cause.details}`);
      throw isLeftToAdministrator(error) ? notRegistered(temporal, name) : error;
    }),
  );
}

function notRegistered({ settings: { namespace } }: TemporalClient, name: string): Failure {
  const command = `temporal operator search-attribute create --namespace ${namespace} --name ${name} --type Keyword`;
  return unusable(name, `is missing, and an administrator must run: ${command}`);
}

/** Tells by a search, which needs no right to list the attributes, but does not show a wrong type. */
async function requireSearchable(temporal: TemporalClient, names: string[]): Promise<void> {
  for (const name of names) {
    await temporal.call(({ workflow }) =>
      workflow.count(`${name} = "-"`).catch((error: unknown) => {
        throw findGrpcError(error)?.code === GRPC.invalidArgument ? notRegistered(temporal, name) : error;
      }),
    );
  }
}

/** Registers those that are missing, as keywords. Throws a Failure that names the first one which cannot be used. */
export async function ensureSearchAttributes(temporal: TemporalClient, names: string[]): Promise<void> {
  if (names.length === 0) return;
  const registered = await listAttributes(temporal);
  if (!registered) return requireSearchable(temporal, names);
  for (const name of names) if (!registered[name]) await register(temporal, name);
  requireKeywords(registered, names);
}

/** Foresees the same failures, and changes nothing. */
export async function probeSearchAttributes(temporal: TemporalClient, names: string[]): Promise<void> {
  const registered = await listAttributes(temporal);
  if (!registered) return requireSearchable(temporal, names);
  requireKeywords(registered, names);
  const keywords = Object.values(registered).filter((type) => type === KEYWORD).length;
  const withoutRoom = names
    .filter((name) => !registered[name])
    .slice(Math.max(USUAL_KEYWORD_LIMIT - keywords, 0));
  if (withoutRoom.length === 0) return;
  const limit = `the namespace has ${keywords} Keyword attributes, and the usual limit is ${USUAL_KEYWORD_LIMIT}`;
  throw unusable(withoutRoom.join(', '), `will find no room: ${limit}`);
}
