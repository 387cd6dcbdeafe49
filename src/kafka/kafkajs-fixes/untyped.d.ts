declare module 'kafkajs-snappy' {
  export default function codec(): { decompress(bytes: Buffer): Promise<Buffer> };
}

declare module 'kafkajs/src/network/requestQueue' {
  export default class RequestQueue {
    pending: unknown[];
    scheduleCheckPendingRequests: (this: RequestQueue) => void;
  }
}

declare module 'kafkajs/src/protocol/requests/fetch/v11/response' {
  const response: { decode(bytes: Buffer): Promise<object> };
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
    readVarIntBytes(): Buffer;
    readArray<T>(read: (decoder: Decoder) => T): T[];
    readArrayAsync<T>(read: (decoder: Decoder) => Promise<T>): Promise<T[]>;
  }
}

declare module 'kafkajs/src/protocol/recordBatch/record/v0/decoder' {
  import type Decoder from 'kafkajs/src/protocol/decoder';

  export default function decode(
    decoder: Decoder,
    batch: { firstOffset: string; firstTimestamp: string; maxTimestamp: string; timestampType: number },
  ): { offset: string; timestamp: string; value: Buffer | null };
}
