import { z } from 'zod';
import { NonRetryableFailure } from '../runtime/failure';
import { httpClient } from './http';

/** Avro schemas as JSON text. Each of `references` comes after those that it refers to itself. */
export interface AvroWriterDefinition {
  schema: string;
  references?: string[];
}

/** Throws a FinalFailure when the registry says that it lacks the schema, or one that it refers to. */
export type AvroSchemaLookup = (id: number) => Promise<AvroWriterDefinition>;

/** Several times the named types of Personhendelse. */
const MAX_REFERENCES = 200;

const registered = z.object({
  schema: z.string(),
  references: z.array(z.object({ subject: z.string(), version: z.int() })).nullish(),
});
type Registered = z.infer<typeof registered>;

// No such subject, version or id. A 404 without one of these can come from a proxy or a wrong address, and is an outage.
const notFound = z.object({ error_code: z.literal([40401, 40402, 40403]) });

export function schemaRegistryClient(url: string, user?: string, password = ''): AvroSchemaLookup {
  const http = httpClient('REGISTRY', url);
  const headers = user
    ? { Authorization: `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` }
    : undefined;

  async function get(path: string, name: string): Promise<Registered> {
    const reply = await http({ operation: 'schema', path, headers });
    const code = reply.status === 404 && reply.peek(notFound)?.error_code;
    if (code) {
      // Karapace, which is Aiven's registry, hides a schema that the user may not read behind the same answer.
      const detail = `the registry has no ${name} (${code}), or our user lacks the ACL to read it`;
      throw new NonRetryableFailure('SCHEMA_NOT_FOUND', detail);
    }
    return reply.read(registered);
  }

  return async (id) => {
    const asked = new Set<string>();
    // Two subjects may hold the same schema, and Avro lets a name be defined only once.
    const texts = new Set<string>();

    async function follow({ references }: Registered): Promise<void> {
      for (const { subject, version } of references ?? []) {
        const path = `/subjects/${encodeURIComponent(subject.toWellFormed())}/versions/${version}`;
        if (asked.has(path)) continue;
        if (asked.add(path).size > MAX_REFERENCES)
          throw new NonRetryableFailure(
            'SCHEMA_UNUSABLE',
            `schema ${id} has over ${MAX_REFERENCES} references`,
          );
        const referred = await get(path, `${path}, which schema ${id} refers to`);
        await follow(referred);
        texts.add(referred.schema);
      }
    }

    const root = await get(`/schemas/ids/${id}`, `schema ${id}`);
    await follow(root);
    return { schema: root.schema, references: [...texts] };
  };
}
