import { compareText, messageOf, SourceFile, type Diagnostics } from '../../base/index.ts';
import { parseFile, parseJsonFile, type Body } from '../../language/hcl/index.ts';
import type { ConfigFiles } from './model.ts';

const CONFIG_FILE = /^(.*)\.(tf|tofu)(\.json)?$/s;
const QUERY_FILE = /\.tfquery\.(?:hcl|json)$/;

export interface ConfigFile {
  readonly source: SourceFile;
  readonly body: Body;
  readonly role: 'primary' | 'override' | 'query';
}

/** Whether a file of this name is part of its folder's module, unless a `.tofu` twin hides it. */
export function isConfigFileName(name: string): boolean {
  return !name.startsWith('.') && CONFIG_FILE.test(name);
}

/** Parses a folder's files in name order. Undefined if there is no such folder. */
export function readConfigFiles(
  files: ConfigFiles,
  dir: string,
  includeQueries: boolean,
  sink: Diagnostics,
): ConfigFile[] | undefined {
  const listed = files.list(dir);
  if (!listed) return undefined;
  const names = new Set(listed);
  const result: ConfigFile[] = [];
  for (const name of listed.toSorted(compareText)) {
    const role = roleOf(name, names);
    if (!role || (role === 'query' && !includeQueries)) continue;
    const parsed = parseConfigFile(files, dir === '.' || dir === '' ? name : `${dir.replace(/\/$/, '')}/${name}`, sink);
    if (parsed) result.push({ ...parsed, role });
  }
  return result;
}

/** One file, in the syntax that its name says. Undefined if it cannot be read. */
export function parseConfigFile(
  files: ConfigFiles,
  path: string,
  sink: Diagnostics,
): Omit<ConfigFile, 'role'> | undefined {
  if (files.parsed) return files.parsed(path);
  const source = readSource(files, path, sink);
  return source && { source, body: (path.endsWith('.json') ? parseJsonFile : parseFile)(source, sink) };
}

function roleOf(name: string, siblings: ReadonlySet<string>): ConfigFile['role'] | undefined {
  if (name.startsWith('.')) return undefined;
  const [, stem, extension, json = ''] = CONFIG_FILE.exec(name) ?? [];
  if (stem === undefined) return QUERY_FILE.test(name) ? 'query' : undefined;
  if (extension === 'tf' && siblings.has(`${stem}.tofu${json}`)) return undefined;
  return stem === 'override' || stem.endsWith('_override') ? 'override' : 'primary';
}

function readSource(files: ConfigFiles, path: string, sink: Diagnostics): SourceFile | undefined {
  try {
    return SourceFile.fromBytes(path, files.read(path));
  } catch (error) {
    sink.error(
      'Failed to read file',
      `${path} is part of the configuration, but it cannot be read: ${messageOf(error)}.`,
    );
    return undefined;
  }
}
