export * from './context.ts';
export * from './modules/from-module.ts';
export * from './modules/installer.ts';
export * from './modules/local-path.ts';
export * from './modules/locate.ts';
export * from './modules/manifest.ts';
export * from './modules/module-lock.ts';
export { Receipts } from './modules/receipts.ts';
export { parseModuleSource } from './modules/source.ts';
export * from './providers/catalog.ts';
export * from './providers/check.ts';
export { describeTrust } from './providers/fetch-package.ts';
export { mirroredPackages, PLATFORM } from './providers/filesystem-mirror.ts';
export * from './providers/hash-cache.ts';
export * from './providers/installer.ts';
export * from './providers/lock-entry.ts';
export * from './providers/lock-file.ts';
export * from './providers/locked-package.ts';
export * from './providers/mirror-writer.ts';
export * from './providers/other-builds.ts';
export * from './providers/package-store.ts';
export * from './providers/public-registries.ts';
export * from './providers/requirements.ts';
export * from './providers/shared-downloads.ts';
export * from './providers/survey.ts';
export * from './settings/cli-config.ts';
export {
  type InstallationMethod,
  impliedMethods,
  methodFor,
  ociMirrorMethod,
} from './settings/installation-methods.ts';
export { cacheFolder, credentialsFile, type Machine } from './settings/places.ts';
export * from './settings/token-store.ts';
export * from './providers/lock-conflict.ts';
export { IncompatibleProvider } from './providers/registry.ts';
export * from './providers/fetch-record.ts';
export type { Offer } from './providers/package-source.ts';
