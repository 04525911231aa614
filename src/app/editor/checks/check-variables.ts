import { didYouMean, Diagnostics } from '../../../base/index.ts';
import { finalValue } from '../../../core/eval/index.ts';
import { readVariableFile } from '../../root/given-variables.ts';
import { inputOf } from '../../root/variables.ts';
import type { Snapshot } from '../project/snapshot.ts';

/** What a plan would say of the names and types in a variable file. */
export function checkVariableFile({ root, config: { module } }: Snapshot, path: string, sink: Diagnostics): void {
  for (const [name, { expression, nameRange }] of readVariableFile(root, path, sink)) {
    const variable = module.variables.get(name);
    if (variable) {
      const given = inputOf({ origin: 'file', expression, range: nameRange }, variable, sink);
      finalValue(`var.${name}`, variable, given, sink);
    } else if (module.files.length > 0) {
      const detail = `The module in ${root.dir} declares no variable "${name}".${didYouMean(name, module.variables.keys())}`;
      sink.warn('Value for undeclared variable', detail, nameRange);
    }
  }
}
