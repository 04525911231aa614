export {
  blocksOf,
  bodySchema,
  decodeConditions,
  decodeKeyword,
  fixedBool,
  fixedString,
  nameLabel,
  singleBlock,
  staticList,
  staticReference,
} from './decode-basics.ts';
export { decodeProvider, decodeProviderReference, providerKey } from './decode-provider.ts';
export { decodeVariable, RESERVED_NAMES } from './decode-variable.ts';
export { earlyScope, type EarlyConfig } from './early-scope.ts';
export { isConfigFileName, parseConfigFile } from './files.ts';
export { loadConfig } from './load-config.ts';
export { loadModule } from './load-module.ts';
export type * from './model.ts';
export { checkProviderReferences } from './provider-references.ts';
export { parseProviderSource } from './provider-source.ts';
export { standInVersion } from './required-version.ts';
export { allConfigs, withRootModule } from './tree.ts';
