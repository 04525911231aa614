// The commands of terraform-ls and tofu-ls, which their editor extensions send.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { ErrorCodes, LSPErrorCodes, ResponseError } from 'vscode-languageserver/node';
import type * as lsp from 'vscode-languageserver/node';
import { callsOf, providersUsedBy } from '../app/editor/assist/dependencies.ts';
import { TERRAFORM_VERSION } from '../base/index.ts';
import { shortSource } from '../model/addrs/index.ts';
import { fieldOf, textOf } from '../system/net/index.ts';
import type { Publisher } from './diagnostics.ts';
import type { Server } from './server.ts';

const VIEWS = ['refreshModuleCalls', 'refreshModuleProviders', 'refreshTerraformVersion'];
const MOST_OUTPUT_BYTES = 2 ** 26;

/** One editor refuses a command that two servers offer, so each extension gets only its own. */
export function commandNames({ client, settings }: Server, options: unknown): string[] {
  const isTofu = fieldOf(options, 'tofu') !== undefined || /opentofu/i.test(JSON.stringify(client.experimental ?? {}));
  const [server, tool] = isTofu ? ['tofu-ls', 'tofu'] : ['terraform-ls', 'terraform'];
  const names = [
    `${tool}.init`,
    `${tool}.validate`,
    'module.callers',
    'module.calls',
    'module.providers',
    `module.${tool}`,
  ];
  const prefix = settings.commandPrefix && `${settings.commandPrefix}.`;
  return [...names, ...(isTofu ? ['module.opentofu'] : [])].map((name) => `${prefix}${server}.${name}`);
}

/** The flags that answer an extension's offers. */
export function extensionFlags({ client }: Server): Record<string, boolean> {
  const offers = (name: string): boolean => textOf(client.experimental, `${name}CommandId`) !== undefined;
  return {
    referenceCountCodeLens: offers('showReferences'),
    ...Object.fromEntries(VIEWS.map((name) => [name, offers(name)])),
  };
}

export function refreshViews({ client, connection }: Server): void {
  for (const view of VIEWS) {
    const method = textOf(client.experimental, `${view}CommandId`);
    if (method) connection.sendRequest(method).catch(() => undefined);
  }
}

/** `self` is the command line that runs loam. */
export function serveCommands(server: Server, publisher: Publisher, self: readonly string[]): void {
  const { workspace, uris } = server;
  async function execute({ command, arguments: given = [] }: lsp.ExecuteCommandParams): Promise<object | null> {
    const name = /(?:terraform|tofu)-ls\.(.*)$/.exec(command)?.[1]?.replace(/(open)?tofu/, 'terraform');
    const uri = given.find((one): one is string => typeof one === 'string' && one.startsWith('uri='));
    const folder = uri && uris.folder(uri.slice('uri='.length));
    if (!folder)
      throw new ResponseError(ErrorCodes.InvalidParams, `${command} needs the argument "uri=file:///FOLDER".`);
    const loaded = async () => {
      const snapshot = await workspace.snapshotFor(join(folder, 'main.tf'));
      return { snapshot, config: snapshot.configAt(folder)! };
    };
    switch (name) {
      case 'terraform.init':
        await runInit(self, folder, workspace.session.env).finally(() => workspace.refresh());
        publisher.changed();
        refreshViews(server);
        return null;
      case 'terraform.validate':
        workspace.refresh();
        await publisher.validate(folder);
        return null;
      case 'module.callers': {
        const callers = [...((await workspace.survey(folder)).callers.get(folder) ?? [])].sort();
        return { v: 0, callers: callers.map((path) => ({ uri: uris.uri(path) })) };
      }
      case 'module.calls': {
        const calls = callsOf((await loaded()).config).map((call) => ({
          name: call.name,
          source_addr: call.source,
          version: call.version,
          source_type: call.kind,
          docs_link: call.docs,
          dependent_modules: [],
        }));
        return { v: 0, module_calls: calls };
      }
      case 'module.providers': {
        const { snapshot, config } = await loaded();
        const used = providersUsedBy(snapshot, config);
        const requirements = used.map(({ source, constraint, docs }) => [
          source,
          { display_name: shortSource(source), version_constraint: constraint, docs_link: docs },
        ]);
        const installed = used.flatMap(({ source, locked }) => (locked ? [[source, locked]] : []));
        return {
          v: 0,
          provider_requirements: Object.fromEntries(requirements),
          installed_providers: Object.fromEntries(installed),
        };
      }
      case 'module.terraform': {
        const required = (await loaded()).config.module.requiredVersions.map(({ text }) => text).join(', ');
        return { v: 0, required_version: required, discovered_version: TERRAFORM_VERSION };
      }
      default:
        throw new ResponseError(ErrorCodes.InvalidParams, `loam has no command ${command}.`);
    }
  }
  server.connection.onExecuteCommand(server.guarded(execute));
}

/** In a process of its own, so that no backend or download is ever in the server's. */
function runInit([program, ...words]: readonly string[], cwd: string, env: NodeJS.ProcessEnv): Promise<void> {
  const args = [...words, 'init', '-input=false', '-no-color'];
  return new Promise((resolve, reject) => {
    const child = execFile(program!, args, { cwd, env, maxBuffer: MOST_OUTPUT_BYTES }, (error, _, stderr) => {
      if (error) reject(new ResponseError(LSPErrorCodes.RequestFailed, stderr.trim() || error.message));
      else resolve();
    });
    child.stdin?.end();
  });
}
