import { basename } from 'node:path';
import { isConfigFileName } from '../../../model/config/index.ts';
import { SETTINGS_FILE } from '../../../model/settings/index.ts';

export type FileKind = 'module' | 'query' | 'variables' | 'test' | 'mock' | 'policy' | 'policy-test' | 'settings';

const ENDINGS: readonly (readonly [RegExp, FileKind])[] = [
  [/\.tfvars(\.json)?$/, 'variables'],
  [/\.(tf|tofu)test\.(hcl|json)$/, 'test'],
  [/\.tfmock\.(hcl|json)$/, 'mock'],
  [/\.tfquery\.(hcl|json)$/, 'query'],
  [/\.policy\.hcl$/, 'policy'],
  [/\.policytest\.hcl$/, 'policy-test'],
];

/** By the name alone, since editors also call Nomad's, Packer's and Terragrunt's files Terraform. */
export function kindOf(path: string): FileKind | undefined {
  const name = basename(path);
  if (isConfigFileName(name)) return 'module';
  return name === SETTINGS_FILE ? 'settings' : ENDINGS.find(([ending]) => ending.test(name))?.[1];
}

export function isJson(path: string): boolean {
  return path.endsWith('.json');
}

/** Such a file is checked by itself, and not with a module. */
export function standsAlone(kind: FileKind | undefined): boolean {
  return kind === 'policy' || kind === 'policy-test' || kind === 'settings';
}

export function isOverride(path: string): boolean {
  return /(^|_)override\.(tf|tofu)(\.json)?$/.test(basename(path));
}
