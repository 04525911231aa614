import type { WorkspaceOptions } from '../app/editor/project/workspace.ts';
import { fieldOf, listOf, textOf } from '../system/net/index.ts';

export interface Settings extends WorkspaceOptions {
  /** False leaves only syntax errors. */
  readonly validates: boolean;
  readonly prefills: boolean;
  readonly commandPrefix: string;
}

/** Under the names that terraform-ls has for them. Any other is ignored. */
export function readSettings(given: unknown): Settings {
  const texts = (from: unknown, name: string): string[] => listOf(from, name).filter((one) => typeof one === 'string');
  const indexing = fieldOf(given, 'indexing');
  return {
    ignorePaths: texts(indexing, 'ignorePaths'),
    ignoreNames: texts(indexing, 'ignoreDirectoryNames'),
    lint: Array.isArray(fieldOf(given, 'lint')) ? texts(given, 'lint') : undefined,
    validates: fieldOf(fieldOf(given, 'validation'), 'enableEnhancedValidation') !== false,
    prefills: fieldOf(fieldOf(given, 'experimentalFeatures'), 'prefillRequiredFields') === true,
    commandPrefix: textOf(given, 'commandPrefix') ?? '',
  };
}
