export { builtinProvider, type BuiltinOptions } from './builtin.ts';
export type * from './provider.ts';
export {
  isRemoteState,
  readRemoteState,
  REMOTE_STATE,
  remoteStateRequest,
  type RemoteStateReader,
  type RemoteStateRequest,
} from './remote-state.ts';
export type * from './provisioner.ts';
export { hidePassedSecrets } from './passed-secrets.ts';
export { copiedSecrets, hideComputedCopies } from './secret-copies.ts';
export { isDistinctive, MIN_LENGTH_INSIDE, SecretTexts } from './secret-texts.ts';
export { TERRAFORM_DATA } from './terraform-data.ts';
export { TERRAFORM_DATA_WITH_STORE } from './terraform-data.ts';
