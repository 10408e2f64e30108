/** Reads a buffer from front to back, and throws rather than read past its end. */
export class ByteReader {
  constructor(
    readonly buffer: Buffer,
    public offset = 0,
  ) {}

  get atEnd(): boolean {
    return this.offset >= this.buffer.length;
  }

  bytes(length: number): Buffer {
    if (length < 0 || !(this.offset + length <= this.buffer.length))
      throw new RangeError("a length points past the end");
    this.offset += length;
    return this.buffer.subarray(this.offset - length, this.offset);
  }

  byte(): number {
    return this.buffer.readUInt8(this.offset++);
  }

  /** Seven bits a byte, the lowest first. */
  varint(): number {
    for (let [value, scale] = [0, 1]; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** Bytes that follow their length. */
  sized(): Buffer {
    return this.bytes(this.varint());
  }
}
