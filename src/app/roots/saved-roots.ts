// Opening the saved plan of many root modules.
import { directDependencies, type EngineContext } from '../../core/engine/index.ts';
import { type BundledRoot, decodePlanBundle, type PlanBundle, type SavedPlan } from '../../model/plan/index.ts';
import { type PlanFile, unusablePlanFile, withSavedPlan } from '../operation/saved-plans.ts';
import type { SavedRoot, SavedRoots } from '../root-reports.ts';
import { RootModule } from '../root/root-module.ts';
import { sharingSchemas } from './selection.ts';
import { openUnit, unitNamed } from './units.ts';

export function readBundle({ name, bytes }: PlanFile): PlanBundle {
  try {
    return decodePlanBundle(bytes);
  } catch (cause) {
    throw unusablePlanFile(name, cause);
  }
}

/** Undefined after an error. */
export async function openBundle(here: RootModule, file: PlanFile): Promise<SavedRoots | undefined> {
  const outer = sharingSchemas(here);
  const roots: SavedRoot[] = [];
  const bundle = readBundle(file);
  for (const root of bundle.roots) {
    const planned = await withBundled(outer, file, root, ({ plan, workspace, diagnostics }, context) => {
      const { config, schemas, peer } = context;
      return { plan, config, schemas, peer, workspace, diagnostics, dependencies: directDependencies(context, plan) };
    });
    roots.push({ ...root, planned });
  }
  return outer.sink.hasErrors ? undefined : { ...bundle, roots };
}

export async function withBundled<T>(
  outer: RootModule,
  file: PlanFile,
  { name, path, bytes }: BundledRoot,
  use: (saved: SavedPlan, context: EngineContext) => Promise<T> | T,
): Promise<T | undefined> {
  return bytes && withSavedPlan(openUnit(outer, unitNamed(outer, name, path)), { name: file.name, bytes }, use);
}
