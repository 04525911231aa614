// Providers and the built-in types copy secrets to attributes that Terraform leaves unmarked. Projects rely on that, so
// those are only hidden from people.
import type { BlockSchema } from '../schema/index.ts';
import {
  attrStep,
  HIDDEN,
  isJsonArray,
  isJsonMap,
  markPaths,
  parseJson,
  ValueError,
  type Value,
} from '../../language/values/index.ts';
import { hideComputedCopies, hideCopy } from './secret-copies.ts';
import { REMOTE_STATE } from './remote-state.ts';
import { TERRAFORM_DATA, TERRAFORM_DATA_WITH_STORE } from './terraform-data.ts';

/** Marks the parts of an object that are copies of secrets. */
export function hidePassedSecrets(block: BlockSchema | undefined, object: Value, privateData?: Uint8Array): Value {
  if (block === TERRAFORM_DATA.block) return hideCopy(object, 'input', 'output');
  if (block === TERRAFORM_DATA_WITH_STORE.block) return hideStoreOutput(hideCopy(object, 'input', 'output'));
  if (block !== REMOTE_STATE.block) return hideComputedCopies(block, object);
  const paths = sensitiveOutputs(privateData).map((name) => [attrStep('outputs'), attrStep(name)]);
  return markPaths(hideCopy(object, 'defaults', 'outputs'), paths, HIDDEN);
}

/** A write-only input leaves no trace of whether it was a secret, and it usually is one. */
function hideStoreOutput(object: Value): Value {
  const isSet = object.get('store')?.get('output')?.isNull === false;
  return isSet ? markPaths(object, [[attrStep('store'), attrStep('output')]], HIDDEN) : object;
}

/** The built-in provider lists them in the object's private data. */
function sensitiveOutputs(privateData: Uint8Array | undefined): string[] {
  try {
    const json = privateData && parseJson(Buffer.from(privateData).toString());
    const names = isJsonMap(json) ? json.get('sensitive_outputs') : undefined;
    return isJsonArray(names) ? names.filter((name) => typeof name === 'string') : [];
  } catch (error) {
    if (error instanceof ValueError) return [];
    throw error;
  }
}
