import { readFileSync } from 'node:fs';
import type { FunctionTable } from '../../../core/eval/index.ts';
import { builtinFunctions, type FunctionHost } from '../../../language/functions/index.ts';
import type { ScopedFunction } from '../../../language/hcl/index.ts';
import { Value, type ValueFunction } from '../../../language/values/index.ts';
import { isFolder, isFile } from '../../../system/files/index.ts';
import { functionHost } from '../../root/function-host.ts';
import type { Repository } from '../../root/repository.ts';

class OutOfReach extends Error {}

/** The built-in functions. A file outside the repository gives an unknown, so that no clone puts `~/.ssh` on the screen. */
export function confinedFunctions(cwd: string, home: string, repository: Repository): FunctionTable {
  const real = functionHost({ cwd, home, pure: true });
  const confined =
    <T>(read: (path: string) => T) =>
    (path: string): T => {
      if (!repository.holds(path)) throw new OutOfReach();
      return read(path);
    };
  const host: FunctionHost = {
    ...real,
    readFile: confined((path) => {
      if (real.kindOf(path) && !isFile(path) && !isFolder(path)) throw new OutOfReach();
      return readFileSync(path);
    }),
    kindOf: confined((path) => real.kindOf(path)),
    readDirectory: confined((path) => real.readDirectory(path)),
  };
  return new Map(
    Array.from(builtinFunctions(host), ([name, fn]) => [name, fn.kind === 'value' && fn.varies ? tolerant(fn) : fn]),
  );
}

function tolerant({ inScope, ...fn }: ScopedFunction): ScopedFunction {
  const run: ValueFunction['run'] = (args, returnType) => {
    try {
      return fn.run(args, returnType);
    } catch (error) {
      if (error instanceof OutOfReach) return Value.unknown(returnType);
      throw error;
    }
  };
  return { ...fn, run, ...(inScope && { inScope: (scope) => tolerant(inScope(scope)) }) };
}
