import { existsSync, writeFileSync } from 'node:fs';
import { Failure, messageOf } from '../../base/index.ts';
import { generatedFileText } from '../../model/plan/index.ts';
import { RootModule } from '../root/root-module.ts';

export function checkGeneratedFile(root: RootModule, path: string): void {
  if (/\.(?:tf|tofu)\.json$/.test(path))
    throw new Failure(
      'Failed to create target generated file',
      `loam generates HCL, but ${path} would be read as JSON. Name a file that ends in .tf.`,
    );
  if (!existsSync(root.path(path))) return;
  throw new Failure(
    'Target generated file already exists',
    `loam writes generated configuration only to a new file. Move ${path} away, or name another.`,
  );
}

export function writeGeneratedFile(root: RootModule, path: string, blocks: readonly string[]): void {
  const text = generatedFileText(blocks);
  try {
    writeFileSync(root.path(path), text, { flag: 'wx' });
  } catch (cause) {
    throw new Failure('Failed to create target generated file', `Cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
}
