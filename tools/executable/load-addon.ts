// A system loads native code only from a real file.
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The temporary folder may be missing, full or mounted `noexec`, so two more are tried. */
export function loadAddon(bytes: Buffer): unknown {
  const { homedir, tmpdir } = require('node:os') as typeof import('node:os');
  const attempts =
    process.platform === 'win32'
      ? [() => loadKept(bytes, join(process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local'), 'loam', 'cache'))]
      : [tmpdir, homedir, () => process.cwd()].map((folder) => () => loadAndRemove(bytes, folder()));
  const faults: string[] = [];
  for (const attempt of attempts) {
    try {
      return attempt();
    } catch (error) {
      faults.push((error as Error).message);
    }
  }
  throw Object.assign(new Error(faults.join('; ')), { code: 'ERR_DLOPEN_FAILED' });
}

/** The new folder is this user's alone, so nobody can swap the file. */
function loadAndRemove(bytes: Buffer, parent: string): unknown {
  const folder = mkdtempSync(join(parent, '.loam-'));
  try {
    writeFileSync(join(folder, 'lock.node'), bytes);
    return open(join(folder, 'lock.node'));
  } finally {
    try {
      rmSync(folder, { recursive: true, force: true });
    } catch {
      // NFS keeps a loaded file until the process ends.
    }
  }
}

/** Windows does not let a loaded file be removed, so there one copy serves every run. */
function loadKept(bytes: Buffer, folder: string): unknown {
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  const path = join(folder, `lock-${createHash('sha256').update(bytes).digest('hex').slice(0, 16)}.node`);
  if (!holds(path, bytes)) {
    const draft = `${path}.${process.pid}`;
    mkdirSync(folder, { recursive: true });
    try {
      writeFileSync(draft, bytes);
      renameSync(draft, path);
    } catch (error) {
      rmSync(draft, { force: true });
      // Another run may have just put it there, and loaded it.
      if (!holds(path, bytes)) throw error;
    }
  }
  return open(path);
}

function holds(path: string, bytes: Buffer): boolean {
  try {
    return readFileSync(path).equals(bytes);
  } catch {
    return false;
  }
}

function open(path: string): unknown {
  const module = { exports: {} };
  process.dlopen(module, path);
  return module.exports;
}
