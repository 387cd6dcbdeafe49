import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Decompress } from 'fzstd';
import { CompressionTypes } from 'kafkajs';
import snappy from 'kafkajs-snappy';
import { decompressFrameSync } from 'lz4-napi';
import { lz4UnpackedSize } from './lz4-size';

/** Brokers limit a batch as it is packed, to 1 MiB by default, and zstd can make gigabytes of that. */
export const MAX_UNPACKED_BATCH_BYTES = 64 * 1024 * 1024;

/** The code that zlib gives when it reaches its limit. */
const TOO_LARGE = 'ERR_BUFFER_TOO_LARGE';

/** The Java client frames Snappy's blocks: this, two version numbers, and then each block after its length. */
const SNAPPY_FRAME = { magic: Buffer.from('\x82SNAPPY\0', 'latin1'), headerBytes: 16 };

function limit(size: number): void {
  if (size > MAX_UNPACKED_BATCH_BYTES) throw Object.assign(new RangeError(), { code: TOO_LARGE });
}

function unzstd(bytes: Buffer): Buffer {
  const blocks: Uint8Array[] = [];
  let size = 0;
  new Decompress((block) => {
    limit((size += block.length));
    blocks.push(block);
  }).push(bytes, true);
  return Buffer.concat(blocks);
}

/** kafkajs-snappy reads the frame too, but copies all that it has for every block. Snappy expands 22 times at most. */
async function unsnappy(bytes: Buffer): Promise<Buffer> {
  const codec = snappy();
  const { magic, headerBytes } = SNAPPY_FRAME;
  if (!bytes.subarray(0, magic.length).equals(magic)) return codec.decompress(bytes);
  const blocks: Buffer[] = [];
  for (let rest = bytes.subarray(headerBytes); rest.length > 0;) {
    const end = 4 + rest.readUInt32BE();
    blocks.push(await codec.decompress(rest.subarray(4, end)));
    rest = rest.subarray(end);
  }
  return Buffer.concat(blocks);
}

function unlz4(bytes: Buffer): Buffer {
  limit(lz4UnpackedSize(bytes));
  // lz4-napi's asynchronous call never frees what it gives.
  return decompressFrameSync(bytes);
}

const CODECS: Partial<Record<number, (bytes: Buffer) => Buffer | Promise<Buffer>>> = {
  [CompressionTypes.None]: (bytes) => bytes,
  [CompressionTypes.GZIP]: (bytes) => promisify(gunzip)(bytes, { maxOutputLength: MAX_UNPACKED_BATCH_BYTES }),
  [CompressionTypes.Snappy]: unsnappy,
  [CompressionTypes.LZ4]: unlz4,
  [CompressionTypes.ZSTD]: unzstd,
};

/** A batch's records as plain bytes, or undefined if those are too many. kafkajs itself knows only gzip. */
export async function decompressKafkaRecords(codec: number, bytes: Buffer): Promise<Buffer | undefined> {
  const decompress = CODECS[codec];
  if (!decompress) throw new Error(`Compression type ${codec} is unknown`);
  try {
    const unpacked = await decompress(bytes);
    return unpacked.length > MAX_UNPACKED_BATCH_BYTES ? undefined : unpacked;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === TOO_LARGE) return undefined;
    throw error;
  }
}
