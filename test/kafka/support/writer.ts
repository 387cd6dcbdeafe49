import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { LEESAH_AVRO_SCHEMA } from '../../../src/local/simulator/leesah-schema';
import { jvm, QUIET } from './java';

export interface Written {
  key?: Buffer | string | null;
  value: Buffer | null;
}

export interface SendOptions {
  codec?: string;
  partition?: number;
  timestamp?: number;
  /** Fills each value up with spaces. */
  padTo?: number;
  /** How much a batch may hold before it is packed. About 1 MB by default. */
  batchBytes?: number;
  /** Begins or continues the transaction of this name, which is open until `commit` or `abort`. */
  transaction?: string;
}

const base64 = (bytes?: Buffer | string | null) => (bytes ? Buffer.from(bytes).toString('base64') : null);

/** Drives Writer.java, one request at a time. */
export function startWriter(broker: string) {
  const child = spawn('java', jvm(200, QUIET, join(__dirname, 'Writer.java'), broker));
  const exited = once(child, 'close');
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  child.stdin.on('error', (error) => (errors += error));

  async function ask(request: object) {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { value, done } = await answers.next();
    if (done) throw new Error(`Writer.java ended:\n${errors}`);
    const { result, error } = JSON.parse(value);
    if (error) throw new Error(error);
    return result;
  }

  return {
    /** Writes the records as one batch. */
    send: (topic: string, records: Written[], options: SendOptions = {}) =>
      ask({
        action: 'send',
        topic,
        records: records.map(({ key, value }) => ({ key: base64(key), value: base64(value) })),
        ...options,
      }),
    commit: (transaction: string) => ask({ action: 'end', transaction, commit: true }),
    abort: (transaction: string) => ask({ action: 'end', transaction, commit: false }),
    /** A death in Leesah's schema, without Confluent's header. */
    death: async (fields: Record<'hendelseId' | 'ident' | 'opprettet' | 'doedsdato', string>) =>
      Buffer.from(await ask({ action: 'death', schema: LEESAH_AVRO_SCHEMA, ...fields }), 'base64'),
    async stop() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
