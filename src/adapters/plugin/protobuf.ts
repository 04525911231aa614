/** A field's value: an integer or bool, a string, bytes, or a nested message. `undefined` is left out. */
export type FieldValue = number | boolean | string | Uint8Array | Fields | undefined;
/** Pairs of field number and value. A repeated field has several pairs. */
export type Fields = readonly (readonly [number, FieldValue])[];

const VARINT = 0;
const FIXED_64 = 1;
const DELIMITED = 2;
const FIXED_32 = 5;

/** Leaves `headroom` bytes free at the start, for the caller's framing. Integers must not be negative. */
export function encodeMessage(fields: Fields, headroom: number = 0): Buffer {
  const buffer = Buffer.allocUnsafe(headroom + messageSize(fields));
  writeMessage(fields, buffer, headroom);
  return buffer;
}

// These two loops run for every field of every call, and iterators would double their cost.
function messageSize(fields: Fields): number {
  let size = 0;
  for (let index = 0; index < fields.length; index++) {
    const { 0: number, 1: value } = fields[index]!;
    if (value === undefined) continue;
    size += varintSize(number * 8);
    if (typeof value === 'number' || typeof value === 'boolean') size += varintSize(Number(value));
    else {
      const length = contentSize(value);
      size += varintSize(length) + length;
    }
  }
  return size;
}

function contentSize(value: string | Uint8Array | Fields): number {
  if (typeof value === 'string') return Buffer.byteLength(value);
  return value instanceof Uint8Array ? value.length : messageSize(value);
}

function varintSize(value: number): number {
  return value < 0x80 ? 1 : 1 + varintSize(Math.floor(value / 0x80));
}

function writeMessage(fields: Fields, buffer: Buffer, start: number): number {
  let at = start;
  for (let index = 0; index < fields.length; index++) {
    const { 0: number, 1: value } = fields[index]!;
    if (value === undefined) continue;
    if (typeof value === 'number' || typeof value === 'boolean') {
      at = writeVarint(Number(value), buffer, writeVarint(number * 8 + VARINT, buffer, at));
      continue;
    }
    at = writeVarint(contentSize(value), buffer, writeVarint(number * 8 + DELIMITED, buffer, at));
    if (typeof value === 'string') at += buffer.write(value, at);
    else if (value instanceof Uint8Array) {
      buffer.set(value, at);
      at += value.length;
    } else at = writeMessage(value, buffer, at);
  }
  return at;
}

function writeVarint(value: number, buffer: Buffer, start: number): number {
  let at = start;
  let rest = value;
  for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) buffer[at++] = 0x80 + (rest % 0x80);
  buffer[at++] = rest;
  return at;
}

/** A received message. It notes where its fields lie, and decodes only those that are asked for. */
export class Message {
  readonly source: Buffer;
  /** Three numbers per field: its number, then its start and end, or its integer value and -1. */
  readonly #fields: number[] = [];
  #at: number;

  constructor(source: Buffer, start: number = 0, end: number = source.length) {
    this.source = source;
    this.#at = start;
    while (this.#at < end) {
      const tag = this.#varint();
      const wireType = tag & 7;
      if (wireType === VARINT) this.#fields.push(tag >>> 3, this.#varint(), -1);
      else if (wireType === DELIMITED) {
        const length = this.#varint();
        if (length < 0) throw new Error('malformed protobuf message');
        this.#fields.push(tag >>> 3, this.#at, (this.#at += length));
      } else if (wireType === FIXED_64 || wireType === FIXED_32) this.#at += wireType === FIXED_64 ? 8 : 4;
      else throw new Error('malformed protobuf message');
    }
    if (this.#at > end) throw new Error('truncated protobuf message');
  }

  has(number: number): boolean {
    return this.#find(number) >= 0;
  }

  integer(number: number): number {
    const at = this.#find(number);
    return at < 0 ? 0 : this.#fields[at + 1]!;
  }

  bool(number: number): boolean {
    return this.integer(number) !== 0;
  }

  string(number: number): string {
    const at = this.#find(number);
    return at < 0 ? '' : this.source.toString('utf8', this.#fields[at + 1], this.#fields[at + 2]);
  }

  /** Undefined when empty, since the wire cannot tell that from absent. */
  bytes(number: number): Buffer | undefined {
    const at = this.#find(number);
    const bytes = at < 0 ? undefined : this.source.subarray(this.#fields[at + 1], this.#fields[at + 2]);
    return bytes?.length ? bytes : undefined;
  }

  message(number: number): Message | undefined {
    const at = this.#find(number);
    return at < 0 ? undefined : new Message(this.source, this.#fields[at + 1], this.#fields[at + 2]);
  }

  messages(number: number): Message[] {
    const fields = this.#fields;
    const found: Message[] = [];
    for (let at = 0; at < fields.length; at += 3) {
      if (fields[at] === number) found.push(new Message(this.source, fields[at + 1], fields[at + 2]));
    }
    return found;
  }

  /** Every field's number and value, in the order of the wire. */
  entries(): [number, number | Buffer][] {
    const found: [number, number | Buffer][] = [];
    for (let at = 0; at < this.#fields.length; at += 3) {
      const [number, start, end] = this.#fields.slice(at, at + 3) as [number, number, number];
      found.push([number, end < 0 ? start : this.source.subarray(start, end)]);
    }
    return found;
  }

  #find(number: number): number {
    let at = this.#fields.length - 3;
    while (at >= 0 && this.#fields[at] !== number) at -= 3;
    return at;
  }

  #varint(): number {
    const start = this.#at;
    let value = 0;
    for (let scale = 1; this.#at - start < 10; scale *= 0x80) {
      const byte = this.source[this.#at++];
      if (byte === undefined) break;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return Number.isSafeInteger(value) ? value : this.#signed(start);
    }
    throw new Error('truncated protobuf message');
  }

  #signed(start: number): number {
    let value = 0n;
    for (let at = this.#at - 1; at >= start; at--) value = (value << 7n) | BigInt(this.source[at]! & 0x7f);
    return Number(BigInt.asIntN(64, value));
  }
}

export const EMPTY_MESSAGE: Message = new Message(Buffer.alloc(0));
