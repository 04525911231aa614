// What completion offers from the project. Nothing here asks a question, takes a lock or writes.
import { checkoutLocator, loadRootConfig } from '../../app/root/configuration.ts';
import { RootModule } from '../../app/root/root-module.ts';
import { withStateAsStored } from '../../app/state/access.ts';
import { listWorkspaces } from '../../app/state/workspaces.ts';
import type { Config } from '../../model/config/index.ts';
import type { Host } from '../host.ts';

/** A backend that is slower than this is left out, so that the shell does not hang. */
const PATIENCE_MS = 3000;

const SOURCES = {
  workspaces: listWorkspaces,
  stored: (root: RootModule) =>
    withStateAsStored(root, {}, async ({ stored }) => stored.state.sorted().map(({ addr }) => addr.id)),
  outputs: (root: RootModule) => withStateAsStored(root, {}, async ({ stored }) => [...stored.state.outputs.keys()]),
  declared: async (root: RootModule) =>
    declaredIn(await loadRootConfig(root, { locator: checkoutLocator(root) }, root.sink)),
} satisfies Record<string, (root: RootModule) => Promise<string[]>>;

export type NameSource = keyof typeof SOURCES;

/** A source that fails gives nothing: the command itself will say why. */
export async function projectNames(
  sources: readonly NameSource[],
  folder: string,
  state: string | undefined,
  host: Host,
): Promise<string[]> {
  const { cwd, env, home, platform } = host;
  const session = { cwd, env, home, platform, notify: () => undefined, trapInterrupts: () => host.trapInterrupts() };
  const tooLate = new Promise<string[]>((resolve) => setTimeout(resolve, PATIENCE_MS, []).unref());
  const read = async (source: NameSource): Promise<string[]> =>
    SOURCES[source](new RootModule(session, folder, { stateFiles: { state } }));
  return (await Promise.all(sources.map((source) => Promise.race([read(source).catch(() => []), tooLate])))).flat();
}

function declaredIn({ path, module, children }: Config): string[] {
  const blocks = [...module.resources.values()].map(({ addr }) => (path ? `${path}.${addr.id}` : addr.id));
  return [...(path ? [path] : []), ...blocks, ...[...children.values()].flatMap(declaredIn)];
}
