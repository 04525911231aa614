// The bundle's `require` in the executable, where the libraries and the lock's addon are assets.
import { dirname, join } from 'node:path';
import { compileFunction } from 'node:vm';
import { loadAddon } from './load-addon.ts';

const loaded = new Map<string, unknown>();

export function asset(name: string): Buffer {
  const { getRawAsset } = require('node:sea') as typeof import('node:sea');
  return Buffer.from(getRawAsset(name) as ArrayBuffer);
}

/** Node's own `require` knows only its own modules here. It never looks on the disk. */
export function load(name: string): unknown {
  if (!/^\.\/(vendor|native)\//.test(name)) return require(name);
  const path = name.slice(2);
  if (!loaded.has(path)) loaded.set(path, path.endsWith('.node') ? loadAddon(asset(path)) : loadLibrary(path));
  return loaded.get(path);
}

function loadLibrary(path: string): unknown {
  const filename = join(process.execPath, path);
  const module = { exports: {} };
  const scope = { exports: module.exports, require: load, module, __filename: filename, __dirname: dirname(filename) };
  compileFunction(asset(path).toString(), Object.keys(scope), { filename }).apply(module.exports, Object.values(scope));
  return module.exports;
}
