// Bundled and run on Node for Windows by wine.test.ts. It prints what it sees.
import { tryLock } from 'fs-native-extensions';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync, renameSync, writeFileSync, writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Header } from 'tar';
import { uploadArchive } from '../../src/adapters/backend/cloud/upload-archive.ts';
import { tryLockFile } from '../../src/adapters/backend/local/file-lock.ts';
import { writeAtomically } from '../../src/system/files/index.ts';
import { runProgram } from '../../src/system/net/index.ts';

function locks() {
  const [whole, ours] = [(name) => tryLock(openSync(name, 'a+'), 0, 0), (name) => tryLockFile(openSync(name, 'a+'))];
  return {
    wholeThenOurs: [whole('a'), ours('a')],
    oursThenWhole: [ours('b'), whole('b')],
    // Wine lets any handle read a locked byte. Windows does not, so no byte of the contents may be locked.
    contentsAreFree: tryLock(openSync('b', 'r+'), 0, 2 ** 30),
  };
}

async function renameOverReader() {
  for (const name of ['held', 'other']) writeFileSync(name, 'old');
  const script = "fs.openSync('held'); console.log(); process.stdin.once('data', () => setTimeout(process.exit, 50))";
  const reader = spawn(process.execPath, ['-e', script]);
  await once(reader.stdout, 'data');
  let isRefused = false;
  try {
    renameSync('other', 'held');
  } catch {
    isRefused = true;
  }
  await new Promise((done) => reader.stdin.write('let go', done));
  writeAtomically('held', 'new');
  return [isRefused, readFileSync('held', 'utf8')];
}

async function programs() {
  const options = { env: { Path: resolve('Program Files'), NODE: process.execPath } };
  const said = (program, args) =>
    runProgram(program, args, options).then(JSON.parse, ({ diagnostic }) => diagnostic.detail);
  return {
    batch: await said('az', ['show', 'two words', 'a&b', 'https://x/?a=1', 'C:\\dir\\', '']),
    unquotable: await said('az', ['%PATH%']),
    inWorkingFolder: await said('git', []),
  };
}

async function main() {
  const folderMode = new Header(gunzipSync(uploadArchive('project'))).mode;
  writeSync(
    1,
    JSON.stringify({ locks: locks(), renamed: await renameOverReader(), programs: await programs(), folderMode }),
  );
}

void main();
