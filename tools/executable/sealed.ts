// What a module learns while it loads would stay in the snapshot, and be wrong on every user's machine.
// So the build fails if one asks for the environment, a file, the time or a random number.

const PLAIN_MODULES = /^node:(buffer|events|fs|path|url|util)$/;
const NativeDecoder = TextDecoder;
const asked = new Set<string>();

/** A native decoder cannot be in a snapshot, and a library makes some as it loads. */
class LateDecoder {
  readonly #settings: ConstructorParameters<typeof TextDecoder>;
  #decoder: InstanceType<typeof TextDecoder> | undefined;

  constructor(...settings: ConstructorParameters<typeof TextDecoder>) {
    this.#settings = settings;
  }

  decode(...given: Parameters<InstanceType<typeof TextDecoder>['decode']>): string {
    return (this.#decoder ??= new NativeDecoder(...this.#settings)).decode(...given);
  }
}

function note(what: string): void {
  asked.add(`${what}, in ${/(src|node_modules)\/[\w@./-]+/.exec(new Error().stack ?? '')?.[0] ?? 'a module'}`);
}

/** Gives the function that undoes it. */
function replace(owner: object, name: string, descriptor: PropertyDescriptor): () => void {
  const original = Object.getOwnPropertyDescriptor(owner, name)!;
  Object.defineProperty(owner, name, { ...descriptor, configurable: true });
  return () => Object.defineProperty(owner, name, original);
}

function watch(label: string, owner: object, name: string): () => void {
  const value: unknown = Reflect.get(owner, name);
  return replace(owner, name, { get: () => (note(`${label}${name}`), value) });
}

/** The bundler looks at each export of a module, which is no use of it. */
function watchCalls(fs: object, name: string): () => void {
  const apply = (call: () => unknown, self: unknown, given: unknown[]): unknown => {
    note(`fs.${name}`);
    return Reflect.apply(call, self, given);
  };
  return replace(fs, name, { value: new Proxy(Reflect.get(fs, name), { apply }) });
}

export async function sealed(load: () => Promise<void>): Promise<void> {
  // Node first prints its own warnings, for which it reads the environment.
  await new Promise(setImmediate);
  const fs = require('node:fs') as object;
  const undo = [
    ...Object.keys(fs)
      .filter((name) => name.endsWith('Sync') && Reflect.get(fs, name))
      .map((name) => watchCalls(fs, name)),
    ...['env', 'argv', 'cwd', 'pid', 'execPath', 'hrtime', 'uptime'].map((name) => watch('process.', process, name)),
    ...['Date', 'Intl', 'performance'].map((name) => watch('', globalThis, name)),
    watch('Math.', Math, 'random'),
    replace(globalThis, 'TextDecoder', { value: LateDecoder }),
  ];
  try {
    await load();
  } finally {
    for (const each of undo) each();
  }
  if (asked.size > 0) {
    throw new Error(`Move these into functions, since they run as a module loads:\n${[...asked].join('\n')}`);
  }
}

/** Any other module, such as `node:os` or a library, must wait until it is used. */
export function sealedModule(name: string): unknown {
  if (!PLAIN_MODULES.test(name)) note(name);
  return require(name);
}
