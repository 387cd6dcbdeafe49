declare module 'kafkajs-snappy' {
  export default function codec(): { decompress(bytes: Buffer): Promise<Buffer> };
}

declare module 'kafkajs/src/consumer/offsetManager' {
  import type { Cluster, TopicPartition, TopicPartitionOffset } from 'kafkajs';

  export default class OffsetManager {
    cluster: Cluster;
    seek(to: TopicPartitionOffset): Promise<void>;
    setDefaultOffset: (this: OffsetManager, partition: TopicPartition) => Promise<void>;
  }
}

declare module 'kafkajs/src/network/requestQueue' {
  export default class RequestQueue {
    pending: unknown[];
    scheduleCheckPendingRequests: (this: RequestQueue) => void;
  }
}

declare module 'kafkajs/src/protocol/requests/fetch/v11/response' {
  const response: { decode(bytes: Buffer): object };
  export default response;
}

declare module 'kafkajs/src/protocol/decoder' {
  export default class Decoder {
    constructor(bytes: Buffer);
    readInt16(): number;
    readInt32(): number;
    readInt64(): { toString(): string };
    readString(): string;
    readBytes(): Buffer | null;
    readArray<T>(read: (decoder: Decoder) => T): T[];
  }
}

declare module 'avsc/lib/utils' {
  export class Tap {
    constructor(bytes: Buffer);
    pos: number;
    readLong(): number;
  }
}

declare module 'kafkajs/src/protocol/requests/leaveGroup' {
  const request: { versions: string[] };
  export = request;
}
