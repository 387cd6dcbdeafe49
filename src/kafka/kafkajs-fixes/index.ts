// Importing this mends kafkajs 2.2.4, which is no longer maintained, in the running process.
import OffsetManager from 'kafkajs/src/consumer/offsetManager';
import RequestQueue from 'kafkajs/src/network/requestQueue';
import fetchResponse from 'kafkajs/src/protocol/requests/fetch/v11/response';
import leaveGroup from 'kafkajs/src/protocol/requests/leaveGroup';
import { decodeKafkaFetchResponse } from './fetch';

fetchResponse.decode = decodeKafkaFetchResponse;

// The local broker offers version 3, but misreads it, and then waits for the member that left. It adds nothing that we use.
leaveGroup.versions = leaveGroup.versions.filter((version) => +version < 3);

// kafkajs 2.2.4 re-arms a 1 ms timer for ever on every idle connection. Only a waiting request needs it.
const { scheduleCheckPendingRequests } = RequestQueue.prototype;
RequestQueue.prototype.scheduleCheckPendingRequests = function (this: RequestQueue) {
  if (this.pending.length > 0) scheduleCheckPendingRequests.call(this);
};

// When a position is out of range, kafkajs goes to the oldest record by committing a placeholder as the group's offset.
// This goes there without a commit. The group's offset is our only sign of a restore, and its absence of a new topic.
OffsetManager.prototype.setDefaultOffset = async function (this: OffsetManager, { topic, partition }) {
  const query = { topic, partitions: [{ partition }], fromBeginning: true };
  const [oldest] = await this.cluster.fetchTopicsOffset([query]);
  for (const { offset } of oldest?.partitions ?? []) await this.seek({ topic, partition, offset });
};
