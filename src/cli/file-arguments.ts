// Files that are named on the command line.
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type PlanFile, unusablePlanFile } from '../app/operation/saved-plans.ts';
import type { GivenState } from '../app/state/given-state.ts';
import { Failure, messageOf, type Summary } from '../base/index.ts';
import type { Host } from './host.ts';

export function readPlanFile(host: Host, name: string): PlanFile {
  try {
    return { name, bytes: readFileSync(resolve(host.cwd, name)) };
  } catch (cause) {
    throw unusablePlanFile(name, cause);
  }
}

/** `-` is standard input. */
export async function readStateFile(host: Host, path: string): Promise<GivenState> {
  try {
    if (path === '-') return { name: 'standard input', bytes: await host.readAll() };
    return { name: path, bytes: readFileSync(resolve(host.cwd, path)) };
  } catch (cause) {
    throw new Failure('Failed to read the state file', `Cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
}

export function writeOutputFile(
  host: Host,
  path: string,
  data: string | Uint8Array,
  summary: Summary,
  mode?: number,
): void {
  try {
    writeFileSync(resolve(host.cwd, path), data, { mode });
  } catch (cause) {
    throw new Failure(summary, `Cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** Absolute, so that they mean the same in every root module of a recursive run. */
export function folderArguments(host: Host, paths: readonly string[]): string[] {
  return paths.map((path) => resolve(host.cwd, path));
}
