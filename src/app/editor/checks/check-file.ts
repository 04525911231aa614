import { Diagnostics, type Diagnostic } from '../../../base/index.ts';
import { checkPolicyFile } from '../../../core/policy/index.ts';
import { decodePolicyFile, decodePolicyTestFile } from '../../../model/policy/index.ts';
import { decodeSettings } from '../../../model/settings/index.ts';
import { policyFunctionNames } from '../../policy/load.ts';
import { builtinSignatures } from '../assist/signatures.ts';
import type { ParsedFile } from '../project/parsed-file.ts';

/** For a policy, a policy's test or `loam.hcl`, which need no module. */
export function checkLoneFile({ kind, source, syntaxErrors }: ParsedFile): readonly Diagnostic[] {
  if (syntaxErrors.length > 0) return syntaxErrors;
  const sink = new Diagnostics();
  if (kind === 'settings') decodeSettings([source], sink);
  else if (kind === 'policy-test') decodePolicyTestFile(source, sink);
  else checkPolicyFile(decodePolicyFile(source, sink), policyFunctionNames(builtinSignatures().keys()), sink);
  return sink.list;
}
