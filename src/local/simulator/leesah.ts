import { randomUUID } from 'node:crypto';
import { type Schema, Type } from 'avsc';
import express, { type Router } from 'express';
import type { IsoDate } from '../../domain/dates';
import { VTP_AVRO_SCHEMA } from '../../ingest/abonnent/vtp-schema';
import type { OutgoingKafkaRecord, SimKafkaProducer } from './producer';
import { LEESAH_AVRO_SCHEMA } from './leesah-schema';

export const SCHEMA_REGISTRY_LOGIN = { user: 'registry', password: 'local-secret' };

/** A Personhendelse. Detail records go by their Avro names, with dates from `toAvroDate`. */
export interface LeesahEvent {
  opplysningstype: string;
  personidenter: string[];
  hendelseId?: string;
  endringstype?: string;
  tidligereHendelseId?: string | null;
  opprettet?: number;
  [detail: string]: unknown;
}

export const toAvroDate = (dato: IsoDate | null | undefined): number | null =>
  dato ? Date.parse(dato) / 86_400_000 : null;

export function prefixAvroSchemaId(schemaId: number, avro: Buffer): Buffer {
  const header = Buffer.alloc(5);
  header.writeUInt32BE(schemaId, 1);
  return Buffer.concat([header, avro]);
}

interface Reference {
  name: string;
  subject: string;
  version: number;
}

const KEY = { id: 1, type: Type.forSchema('string') };
const VALUE_ID = 2;

/** The Leesah topic and its schema registry. VTP writes a smaller schema, random keys and whole seconds. */
export class SimLeesahTopic {
  readonly schemas = new Map([
    [KEY.id, '"string"'],
    [VALUE_ID, LEESAH_AVRO_SCHEMA],
  ]);
  /** The ids of each subject's versions. */
  readonly subjects = new Map<string, number[]>();
  private readonly references = new Map<number, Reference[] | undefined>();
  private readonly type: Type;
  private valueId = VALUE_ID;

  constructor(
    private readonly producer: SimKafkaProducer,
    readonly topic: string,
    private readonly vtp: boolean,
  ) {
    this.type = Type.forSchema(JSON.parse(vtp ? VTP_AVRO_SCHEMA : LEESAH_AVRO_SCHEMA) as Schema);
  }

  encode({
    hendelseId = randomUUID(),
    ...event
  }: LeesahEvent): OutgoingKafkaRecord & { hendelseId: string; value: Buffer } {
    const opprettet = this.vtp ? Math.floor(Date.now() / 1000) * 1000 : Date.now();
    const whole = {
      hendelseId,
      master: this.vtp ? 'Freg' : 'FREG',
      opprettet,
      endringstype: 'OPPRETTET',
      ...event,
    };
    const key = this.vtp ? randomUUID() : (event.personidenter.at(-1) ?? '');
    return {
      hendelseId,
      key: prefixAvroSchemaId(KEY.id, KEY.type.toBuffer(key)),
      value: prefixAvroSchemaId(this.valueId, this.type.toBuffer(whole)),
    };
  }

  /** Gives the events' ids. */
  async publish(...events: LeesahEvent[]): Promise<string[]> {
    const records = events.map((event) => this.encode(event));
    await this.producer.send(this.topic, records);
    return records.map(({ hendelseId }) => hendelseId);
  }

  registry(): Router {
    const login = `Basic ${Buffer.from(`${SCHEMA_REGISTRY_LOGIN.user}:${SCHEMA_REGISTRY_LOGIN.password}`).toString('base64')}`;
    const notFound = (error_code: number, message: string): object => ({ error_code, message });
    return express
      .Router()
      .use((request, response, next) => {
        if (request.headers.authorization === login) next();
        else response.status(401).json({ error_code: 401 });
      })
      .get('/schemas/ids/:id', ({ params }, response) => {
        const found = this.registered(Number(params.id));
        if (found) response.json(found);
        else response.status(404).json(notFound(40403, 'Schema not found'));
      })
      .get('/subjects/:subject/versions/:version', ({ params: { subject, version } }, response) => {
        const versions = this.subjects.get(subject);
        const id = versions?.[Number(version) - 1];
        if (id) response.json({ subject, version: Number(version), id, ...this.registered(id) });
        else if (versions) response.status(404).json(notFound(40402, 'Version not found'));
        else response.status(404).json(notFound(40401, 'Subject not found'));
      });
  }

  /** Adds a schema as the subject's next version. Gives its id, and what another schema refers to it by. */
  register(subject: string, schema: { name: string }, references?: Reference[]): Reference & { id: number } {
    const id = Math.max(...this.schemas.keys()) + 1;
    const versions = [...(this.subjects.get(subject) ?? []), id];
    this.schemas.set(id, JSON.stringify(schema));
    this.references.set(id, references);
    this.subjects.set(subject, versions);
    return { id, name: schema.name, subject, version: versions.length };
  }

  /** Writes with the same schema under a new id from now on, so that a consumer must ask the registry again. */
  renewSchema(): void {
    this.valueId = this.register(
      `${this.topic}-value`,
      JSON.parse(LEESAH_AVRO_SCHEMA) as { name: string },
    ).id;
  }

  private registered(id: number): object | undefined {
    const schema = this.schemas.get(id);
    return schema ? { schema, references: this.references.get(id) } : undefined;
  }
}
