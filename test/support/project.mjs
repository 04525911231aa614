import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** A folder with these files, which goes when the test ends. */
export function scratchFolder({ onTestFinished }, files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'loam-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return writeFiles(folder, files);
}

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}
