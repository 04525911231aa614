import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  type Stats,
} from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header, Pax, type HeaderData } from 'tar';
import { compareText, decodeText, Failure } from '../../../base/index.ts';
import { IgnoreRules } from './ignore-rules.ts';

const BLOCK_BYTES = 512;
const MOST_BYTES = 2 ** 30;

interface Entry {
  readonly name: string;
  readonly path: string;
  readonly stats: Stats;
  readonly linkpath?: string;
}

/** A folder as a .tar.gz. A link that stays inside it is kept, and one that leads out is replaced by what it leads to. */
export function uploadArchive(folder: string): Uint8Array {
  const root = realpathSync(folder);
  const ignoreFile = join(root, '.terraformignore');
  const rules = new IgnoreRules(existsSync(ignoreFile) ? decodeText(readFileSync(ignoreFile)) : '');
  const entries: Entry[] = [];
  let size = 0;
  for (const entry of entriesUnder(root, rules, '', [root])) {
    size += BLOCK_BYTES + (entry.stats.isFile() ? entry.stats.size : 0);
    if (size > MOST_BYTES)
      throw new Failure(
        'The upload is too large',
        `${root} holds over 1 GiB. List what a run does not need in ${ignoreFile}.`,
      );
    entries.push(entry);
  }
  return gzipSync(Buffer.concat([...entries.flatMap(blocksOf), Buffer.alloc(2 * BLOCK_BYTES)]));
}

/** `folders` are the real paths from the root down to the one to list. */
function* entriesUnder(root: string, rules: IgnoreRules, prefix: string, folders: readonly string[]): Generator<Entry> {
  const folder = folders.at(-1)!;
  const isInPlace = resolve(root, prefix) === folder;
  for (const base of readdirSync(folder).sort(compareText)) {
    const path = join(folder, base);
    const own = lstatSync(path);
    const linkpath = own.isSymbolicLink() ? readlinkSync(path) : undefined;
    const staysLink = linkpath !== undefined && isInPlace && leadsInside(root, path, linkpath);
    const stats = linkpath === undefined || staysLink || !existsSync(path) ? own : statSync(path);
    const name = `${prefix}${base}${stats.isDirectory() ? '/' : ''}`;
    const verdict = rules.judge(name);
    const refuse = (problem: string) =>
      new Failure(
        'Failed to pack the configuration',
        `The link ${name} ${problem}. Fix it, or list it in .terraformignore.`,
      );
    if (stats.isDirectory() && verdict !== 'ignored with all inside') {
      const real = realpathSync(path);
      if (folders.includes(real) && verdict === 'kept') throw refuse('leads to a folder that holds it');
      if (verdict === 'kept') yield { name, path, stats };
      if (!folders.includes(real)) yield* entriesUnder(root, rules, name, [...folders, real]);
    } else if (verdict !== 'kept') continue;
    else if (staysLink) yield { name, path, stats, linkpath: linkpath.replaceAll(sep, '/') };
    else if (stats.isSymbolicLink()) throw refuse('leads nowhere');
    else if (stats.isFile()) yield { name, path, stats };
  }
}

function leadsInside(root: string, link: string, target: string): boolean {
  const isOutside = (path: string): boolean => relative(root, path).split(sep)[0] === '..';
  const climbs = target.split(/[/\\]/).filter((part) => part === '..').length;
  // A target like ../name-of-the-root/file leads back in here, but not where the archive is unpacked.
  return !isAbsolute(target) && !isOutside(resolve(dirname(link), '../'.repeat(climbs)));
}

function blocksOf({ name, path, stats, linkpath }: Entry): Buffer[] {
  const body = stats.isFile() ? readFileSync(path) : Buffer.alloc(0);
  const type = linkpath === undefined ? (stats.isFile() ? 'File' : 'Directory') : 'SymbolicLink';
  const data: HeaderData = {
    path: name,
    linkpath,
    type,
    // Windows reports no right to enter a folder, and the server could then not read what is inside.
    mode: (stats.mode & 0o777) | (type === 'Directory' && process.platform === 'win32' ? 0o111 : 0),
    size: body.length,
    mtime: stats.mtime,
    uid: 0,
    gid: 0,
  };
  const header = new Header(data);
  const needsPax = header.encode();
  return [
    ...(needsPax ? [new Pax(data).encode()] : []),
    header.block!,
    body,
    Buffer.alloc((BLOCK_BYTES - (body.length % BLOCK_BYTES)) % BLOCK_BYTES),
  ];
}
