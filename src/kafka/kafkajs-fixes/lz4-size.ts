// lz4-napi cannot be stopped midway, and 1 MiB can become 255. So the size is added up first, without unpacking.

const FLAG = { blockChecksums: 0x10, contentSize: 0x08, dictionary: 0x01 };
const FLAGS_AT = 4;
const SHORTEST_HEADER = 7;
const STORED_AS_IS = 0x8000_0000;
const SHORTEST_MATCH = 4;

/** A block is a run of sequences: a token, literals, and then, in all but the last, a match's offset and length. */
function blockSize(block: Buffer): number {
  let [at, size] = [0, 0];
  function length(nibble: number): number {
    let sum = nibble;
    for (let more = nibble === 15; more; more = block[at++] === 255) sum += block[at] ?? 0;
    return sum;
  }
  while (at < block.length) {
    const token = block[at++] ?? 0;
    const literals = length(token >> 4);
    size += literals;
    at += literals + 2;
    if (at <= block.length) size += length(token & 15) + SHORTEST_MATCH;
  }
  return size;
}

/** How many bytes an LZ4 frame unpacks to. */
export function lz4UnpackedSize(frame: Buffer): number {
  const flags = frame.readUInt8(FLAGS_AT);
  let at = SHORTEST_HEADER + (flags & FLAG.contentSize ? 8 : 0) + (flags & FLAG.dictionary ? 4 : 0);
  let size = 0;
  for (let header; (header = frame.readUInt32LE(at)) !== 0;) {
    const block = frame.subarray(at + 4, at + 4 + (header % STORED_AS_IS));
    size += header >= STORED_AS_IS ? block.length : blockSize(block);
    at += 4 + block.length + (flags & FLAG.blockChecksums ? 4 : 0);
  }
  return size;
}
