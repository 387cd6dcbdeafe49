import { type Schema, Type } from 'avsc';
import { Kafka, logLevel } from 'kafkajs';
import { LEESAH_AVRO_SCHEMA } from '../../src/local/simulator/leesah-schema';

// kafkajs and avsc as they come, with nothing else. Like the service, it decodes no further than the opplysningstype.
async function main({ broker, topic, groupId }: Record<string, string>) {
  const schema = JSON.parse(LEESAH_AVRO_SCHEMA);
  const upTo = schema.fields.findIndex(({ name }) => name === 'opplysningstype') + 1;
  const type = Type.forSchema({ ...schema, fields: schema.fields.slice(0, upTo) } as Schema);
  const consumer = new Kafka({ brokers: [broker], logLevel: logLevel.NOTHING }).consumer({
    groupId,
    maxWaitTimeInMs: 500,
  });
  await consumer.connect();
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    async eachBatch({ batch }) {
      for (const { value } of batch.messages) type.decode(value!, 5);
    },
  });
  process.send!('ready');
}

void main(JSON.parse(process.argv[2]));
