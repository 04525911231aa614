// Reads policy files, and gives their policies what they need from the machine.
import { existsSync } from 'node:fs';
import { STATUS_CODES } from 'node:http';
import { join, relative } from 'node:path';
import { forwardSlashes } from '../../adapters/install/index.ts';
import { Diagnostics, Failure, groupBy, stopAt, type SourceFile, messageOf } from '../../base/index.ts';
import { checkPolicyFile, inputValues, type GivenInput, type JudgeOptions } from '../../core/policy/index.ts';
import { builtinFunctions, policyFunctions, type PolicyWorld } from '../../language/functions/index.ts';
import { Value, ValueError, tryConvert, mapOf, STRING, quoteText } from '../../language/values/index.ts';
import { decodePolicyFile, type PolicyFile } from '../../model/policy/index.ts';
import { isFile, isFolder, namesIn, readSource, realPath } from '../../system/files/index.ts';
import { functionHost } from '../root/function-host.ts';
import { RootModule } from '../root/root-module.ts';

/** Those in or under some folders, or the files themselves. A place that has none is an error, as it would guard nothing. */
export function sourcesIn(
  root: RootModule,
  places: readonly string[],
  ending: '.policy.hcl' | '.policytest.hcl',
): SourceFile[] {
  const nameOf = (path: string): string => forwardSlashes(relative(root.dir, path)) || '.';
  // Shared policies are often linked in. A link that leads nowhere may have been a folder of them.
  const filesAt = (path: string, entered: Set<string>): string[] => {
    if (!existsSync(path))
      throw new Failure('No policy files', `${nameOf(path)} is a link that leads nowhere. Mend it, or remove it.`);
    if (!isFolder(path)) return path.endsWith(ending) ? [path] : [];
    const real = realPath(path);
    if (entered.has(real)) return [];
    entered.add(real);
    return namesIn(path).flatMap((name) => (name.startsWith('.') ? [] : filesAt(join(path, name), entered)));
  };
  const paths = places.flatMap((place) => {
    const found = existsSync(place) ? filesAt(place, new Set()) : [];
    if (found.length > 0) return found;
    const fault = isFolder(place) || isFile(place) ? `has no *${ending} file` : 'does not exist';
    throw new Failure('No policy files', `${nameOf(place)} ${fault}. Check -policies, and "policies" in loam.hcl.`);
  });
  return [...groupBy(paths, realPath).values()].map(([path]) => {
    const source = readSource(path!, nameOf(path!));
    if (!source) throw new Failure('No policy files', `${nameOf(path!)} does not exist.`);
    return source;
  });
}

/** Throws if one is wrong. */
export function readPolicies(root: RootModule, folders: readonly string[]): PolicyFile[] {
  const found = new Diagnostics();
  const names = policyFunctionNames(machineOf(root).builtins.keys());
  const files = sourcesIn(root, folders, '.policy.hcl').map((source) => decodePolicyFile(source, found));
  if (!found.hasErrors) for (const file of files) checkPolicyFile(file, names, found);
  if (found.hasErrors) stopAt(found.list, root.sink);
  root.sink.addAll(found.list);
  return files;
}

export function policyFunctionNames(builtins: Iterable<string>): Set<string> {
  return new Set([...builtins, ...Object.keys(policyFunctions({} as PolicyWorld))]);
}

/** Each file with its inputs. Throws if one is wrong. */
export function withInputs(root: RootModule, files: readonly PolicyFile[]): JudgeOptions['files'] {
  const found = new Diagnostics();
  const entries = files.map(
    (file) => [file, inputValues(file, (name) => inputFromEnvironment(root, name), found)] as const,
  );
  return found.hasErrors ? stopAt(found.list, root.sink) : new Map(entries);
}

export function inputFromEnvironment({ env }: RootModule, name: string): GivenInput | undefined {
  const origin = [`TFPOLICY_INPUT_${name}`, `TFPOLICY_INPUT_${name.toUpperCase()}`, name].find(
    (one) => Object.hasOwn(env, one) && env[one] !== undefined,
  );
  return origin === undefined ? undefined : { value: env[origin]!, origin };
}

export function machineOf(root: RootModule): Pick<JudgeOptions, 'builtins' | 'httpRequest'> {
  return {
    builtins: builtinFunctions(functionHost({ cwd: root.dir, home: root.session.home, pure: false })),
    httpRequest: (url, given) => httpRequest(root, url, given?.get('headers') ?? given),
  };
}

async function httpRequest(root: RootModule, address: string, given: Value | undefined): Promise<Value> {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol)) throw new ValueError('the address must start with https:// or http://');
  const map = given && tryConvert(given, mapOf(STRING));
  if (given && !map?.isPresent) throw new ValueError('the headers must be a map of strings');
  const present = [...(map?.entries() ?? [])].filter(([, value]) => value.isPresent);
  const headers = Object.fromEntries(present.map(([name, value]) => [name.toLowerCase(), value.asString()]));
  const { status, body } = await root.services.client
    .request({ url, headers, signal: root.session.trapInterrupts().stop })
    .catch((error: unknown) => {
      // In quotes, so that it is hidden if the address is a secret.
      throw new ValueError(
        `the request failed: ${quoteText(error instanceof Failure ? error.diagnostic.detail : messageOf(error))}`,
      );
    });
  return Value.object([
    ['statusCode', Value.integer(status)],
    ['status', Value.string(`${status} ${STATUS_CODES[status] ?? ''}`.trim())],
    ['body', Value.string(body.toString())],
  ]);
}
