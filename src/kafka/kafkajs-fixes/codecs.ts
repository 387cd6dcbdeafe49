import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Decompress } from 'fzstd';
import { CompressionTypes } from 'kafkajs';
import snappy from 'kafkajs-snappy';
import { decompressFrame as unlz4 } from 'lz4-napi';

/** Brokers limit a batch as it is packed, to 1 MiB by default, and zstd can make gigabytes of that. */
export const MAX_UNPACKED_BYTES = 64 * 1024 * 1024;

/** The code that zlib gives when it reaches its limit. */
const TOO_LARGE = 'ERR_BUFFER_TOO_LARGE';

function unzstd(bytes: Buffer): Buffer {
  const blocks: Uint8Array[] = [];
  let size = 0;
  new Decompress((block) => {
    size += block.length;
    if (size > MAX_UNPACKED_BYTES) throw Object.assign(new RangeError(), { code: TOO_LARGE });
    blocks.push(block);
  }).push(bytes, true);
  return Buffer.concat(blocks);
}

// Snappy and LZ4 cannot be stopped midway, but their formats expand no more than 22 and 255 times.
const CODECS: Partial<Record<number, (bytes: Buffer) => Buffer | Promise<Buffer>>> = {
  [CompressionTypes.None]: (bytes) => bytes,
  [CompressionTypes.GZIP]: (bytes) => promisify(gunzip)(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }),
  [CompressionTypes.Snappy]: (bytes) => snappy().decompress(bytes),
  [CompressionTypes.LZ4]: (bytes) => unlz4(bytes),
  [CompressionTypes.ZSTD]: unzstd,
};

/** A batch's records as plain bytes, or undefined if those are too many. kafkajs itself knows only gzip. */
export async function unpack(codec: number, bytes: Buffer): Promise<Buffer | undefined> {
  const decompress = CODECS[codec];
  if (!decompress) throw new Error(`Compression type ${codec} is unknown`);
  try {
    const unpacked = await decompress(bytes);
    return unpacked.length > MAX_UNPACKED_BYTES ? undefined : unpacked;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === TOO_LARGE) return undefined;
    throw error;
  }
}
