import { randomUUID } from 'node:crypto';
import { type Schema, Type } from 'avsc';
import express, { type Router } from 'express';
import type { Dato } from '../../domain/dato';
import { VTP_SCHEMA } from '../../ingest/abonnent/vtp-schema';
import type { OutgoingRecord, Producer } from './producer';
import { LEESAH_SCHEMA } from './leesah-schema';

export const REGISTRY_LOGIN = { user: 'registry', password: 'local-secret' };

/** A Personhendelse. Detail records go by their Avro names, with dates from `avroDate`. */
export interface LeesahEvent {
  opplysningstype: string;
  personidenter: string[];
  hendelseId?: string;
  endringstype?: string;
  tidligereHendelseId?: string | null;
  opprettet?: number;
  [detail: string]: unknown;
}

export type PublishedEvent = LeesahEvent & { hendelseId: string; endringstype: string; opprettet: number };

export const avroDate = (dato: Dato | null | undefined): number | null =>
  dato ? Date.parse(dato) / 86_400_000 : null;

export function frame(schemaId: number, avro: Buffer): Buffer {
  const header = Buffer.alloc(5);
  header.writeUInt32BE(schemaId, 1);
  return Buffer.concat([header, avro]);
}

const KEY = { id: 1, type: Type.forSchema('string') };
const VALUE_ID = 2;

/** The Leesah topic and its schema registry. VTP writes a smaller schema, random keys and whole seconds. */
export class Leesah {
  readonly schemas = new Map([
    [KEY.id, '"string"'],
    [VALUE_ID, LEESAH_SCHEMA],
  ]);
  private readonly type: Type;
  /** Is told of each event that `publish` has put on the topic. */
  onPublished?: (event: PublishedEvent) => void;

  constructor(
    private readonly producer: Producer,
    readonly topic: string,
    private readonly vtp: boolean,
  ) {
    this.type = Type.forSchema(JSON.parse(vtp ? VTP_SCHEMA : LEESAH_SCHEMA) as Schema);
  }

  encode({
    hendelseId = randomUUID(),
    ...event
  }: LeesahEvent): OutgoingRecord & { hendelseId: string; value: Buffer; event: PublishedEvent } {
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
      event: whole,
      key: frame(KEY.id, KEY.type.toBuffer(key)),
      value: frame(VALUE_ID, this.type.toBuffer(whole)),
    };
  }

  /** Gives the events' ids. */
  async publish(...events: LeesahEvent[]): Promise<string[]> {
    const records = events.map((event) => this.encode(event));
    await this.producer.send(this.topic, records);
    for (const { event } of records) this.onPublished?.(event);
    return records.map(({ hendelseId }) => hendelseId);
  }

  registry(): Router {
    const login = `Basic ${Buffer.from(`${REGISTRY_LOGIN.user}:${REGISTRY_LOGIN.password}`).toString('base64')}`;
    return express.Router().get('/schemas/ids/:id', (request, response) => {
      const schema = this.schemas.get(Number(request.params.id));
      if (request.headers.authorization !== login) response.status(401).json({ error_code: 401 });
      else if (schema) response.json({ schema });
      else response.status(404).json({ error_code: 40403, message: 'Schema not found' });
    });
  }
}
