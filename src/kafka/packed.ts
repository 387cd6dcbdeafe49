import { BATCH_HEADER_BYTE_OFFSETS, BATCH_ATTRIBUTE_MASKS } from './kafkajs-fixes/fetch';

/** How gzip, zstd, LZ4, Snappy's two framings and zip begin. */
const SIGNATURES = ['1f8b08', '28b52ffd', '04224d18', '82534e41505059', '734e61507059', '504b0304'].map(
  (hex) => Buffer.from(hex, 'hex'),
);

const isPackedBatch = (bytes: Buffer): boolean =>
  bytes.length > BATCH_HEADER_BYTE_OFFSETS.records &&
  bytes[BATCH_HEADER_BYTE_OFFSETS.magic] === 2 &&
  bytes.readInt32BE(BATCH_HEADER_BYTE_OFFSETS.length) ===
    bytes.length - BATCH_HEADER_BYTE_OFFSETS.afterLength &&
  (bytes.readInt16BE(BATCH_HEADER_BYTE_OFFSETS.attributes) & BATCH_ATTRIBUTE_MASKS.codec) !== 0;

/** zlib has only a two-byte header, so it counts at the very beginning alone. */
const isZlib = (bytes: Buffer): boolean =>
  bytes[0] === 0x78 && [0x01, 0x5e, 0x9c, 0xda].includes(bytes[1] ?? 0);

/** Whether a parked value is a batch that was too large to unpack, or holds something that its producer packed. */
export const holdsCompressedData = (bytes: Buffer): boolean =>
  isPackedBatch(bytes) || isZlib(bytes) || SIGNATURES.some((signature) => bytes.includes(signature));
