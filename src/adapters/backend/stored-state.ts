import { constants } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { codeOf, Failure, STORED_TERRAFORM_VERSION, assert } from '../../base/index.ts';
import { ValueError } from '../../language/values/index.ts';
import {
  decodeState,
  encodeState,
  sameState,
  State,
  UnsupportedState,
  type StateFile,
} from '../../model/state/index.ts';
import type { StateStore } from './backend.ts';
import { DamagedState, StateTooLarge, writtenMeanwhile } from './store-faults.ts';

/** After this long without an answer from the store, a run looks again before it relies on what it knows. */
const TRUSTED_FOR_MS = 10_000;

/** A state's bytes, unencrypted. */
export interface Snapshot {
  readonly bytes: Uint8Array;
  readonly lineage: string;
  readonly serial: number;
}

/** What holding a state's lock gives. It ends when the lock is given back. */
export interface WritePermit {
  covers(store: StateStore): boolean;
}

/** One workspace's state, as last read from or written to its store. It keeps the lineage and counts the serial. */
export class StoredState {
  readonly store: StateStore;
  /** Undefined while the store has no state. */
  file: StateFile | undefined;
  snapshot: Snapshot | undefined;
  /** Results that recovery has found but may not write by itself. They are stored with the next write. */
  unsaved: State | undefined;
  readonly #lineage: string;
  readonly #lock: WritePermit | undefined;
  #answeredAt = Date.now();
  /** Writes that failed, which the store may have taken all the same. */
  #unanswered: string[] = [];
  #overtaken: Failure | undefined;

  /** Without a lock it can only be read. */
  constructor(store: StateStore, bytes?: Uint8Array, lock?: WritePermit) {
    this.store = store;
    this.#lock = lock;
    this.file = bytes && readStateBytes(bytes, store);
    this.#lineage = this.file?.lineage || randomUUID();
    this.snapshot = bytes && { bytes, ...this.version };
  }

  static async read(store: StateStore, lock?: WritePermit): Promise<StoredState> {
    return new StoredState(store, await store.read(), lock);
  }

  /** The serial is 0 while the store has no state. */
  get version(): { lineage: string; serial: number } {
    return { lineage: this.file?.lineage || this.#lineage, serial: this.file?.serial ?? 0 };
  }

  /** A copy that the caller may change. */
  get state(): State {
    return (this.unsaved ?? this.file?.state)?.clone() ?? new State();
  }

  /** What saving a state would write. */
  successor(state: State): StateFile {
    const { lineage, serial } = this.version;
    return { lineage, serial: serial + 1, terraformVersion: STORED_TERRAFORM_VERSION, state: state.clone() };
  }

  /** Writes the state as the next serial, unless it is what the store has already. */
  async save(state: State, beforeSending?: BeforeSending): Promise<void> {
    const isStored = this.file && this.#unanswered.length === 0 && sameState(this.file.state, state);
    if (!isStored || this.store.needsRewrite?.()) await this.write(this.successor(state), false, beforeSending);
  }

  async write(file: StateFile, force = false, beforeSending?: BeforeSending): Promise<void> {
    assert(this.#lock?.covers(this.store), 'a state is written only under its lock');
    const snapshot = { bytes: stateBytes(file), lineage: file.lineage, serial: file.serial };
    if (!force) await this.confirm();
    await beforeSending?.(snapshot);
    try {
      await this.store.write(snapshot.bytes, { lineage: file.lineage, serial: file.serial, force });
    } catch (error) {
      this.#unanswered.push(digestOf(snapshot.bytes));
      throw error;
    }
    this.file = file;
    this.snapshot = snapshot;
    this.unsaved = undefined;
    this.#unanswered = [];
    this.#answeredAt = Date.now();
  }

  /** After a long silence, throws unless the store still answers and nobody else has written it. */
  async confirm(): Promise<void> {
    if (this.#overtaken) throw this.#overtaken;
    if (this.store.isLocal || Date.now() - this.#answeredAt < TRUSTED_FOR_MS) return;
    const bytes = await this.store.read();
    if (!this.#isOurs(bytes)) throw (this.#overtaken = writtenMeanwhile(this.store.location));
    this.#answeredAt = Date.now();
  }

  #isOurs(bytes: Uint8Array | undefined): boolean {
    // Where the state has vanished, writing undoes nobody's work.
    if (!bytes || (this.snapshot && Buffer.compare(bytes, this.snapshot.bytes) === 0)) return true;
    // Some stores lay the text out anew.
    const file = readStateBytes(bytes, this.store);
    if (this.#unanswered.includes(digestOf(stateBytes(file)))) return true;
    return file.serial === this.version.serial && sameState(file.state, this.file?.state ?? new State());
  }
}

/** Is awaited before the store is sent a snapshot. */
export type BeforeSending = (snapshot: Snapshot) => Promise<unknown>;

/** Tells one snapshot's bytes from another's. No secret rests on it. */
export function digestOf(bytes: Uint8Array): string {
  return `${bytes.length}-${crc32(bytes).toString(16)}`;
}

/** Refuses a state that could not be read back. */
export function stateBytes(file: StateFile): Uint8Array {
  try {
    const bytes = encodeState(file);
    if (bytes.length <= constants.MAX_STRING_LENGTH) return bytes;
  } catch (error) {
    if (!isTextTooLong(error)) throw error;
  }
  throw new StateTooLarge();
}

function isTextTooLong(error: unknown): boolean {
  return (
    codeOf(error) === 'ERR_STRING_TOO_LONG' || (error instanceof RangeError && /string length/.test(error.message))
  );
}

export function readStateBytes(
  bytes: Uint8Array,
  { location, backupLocation }: Pick<StateStore, 'location' | 'backupLocation'>,
): StateFile {
  if (bytes.length > constants.MAX_STRING_LENGTH) throw new StateTooLarge();
  try {
    return decodeState(bytes);
  } catch (cause) {
    if (!(cause instanceof ValueError)) throw cause;
    if (cause instanceof UnsupportedState)
      throw new Failure('Unsupported state file format', `The state in ${location} cannot be used: ${cause.message}.`, {
        cause,
      });
    const earlier = backupLocation
      ? `${backupLocation} holds the state before the last change, and`
      : 'The store may keep earlier versions, and';
    const detail = `The state in ${location} is damaged: ${cause.describe()}. It has been left as it is.\n\n${earlier} "loam state history" lists this machine's recent snapshots.`;
    throw new DamagedState(bytes, detail, cause);
  }
}
