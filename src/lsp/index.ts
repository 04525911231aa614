// `loam lsp`. The build makes this a bundle of its own, so that no other command has to read it.
import { setFlagsFromString } from 'node:v8';
import { createConnection, DidChangeWatchedFilesNotification } from 'vscode-languageserver/node';
import { LOAM_VERSION } from '../base/index.ts';
import type { Session } from '../app/session.ts';
import { fieldOf } from '../system/net/index.ts';
import { capabilitiesOf } from './capabilities.ts';
import { refreshViews, serveCommands } from './commands.ts';
import { Publisher } from './diagnostics.ts';
import { serveEdits } from './edits.ts';
import { serveNavigation } from './navigation.ts';
import { serveSemanticTokens } from './semantic-tokens.ts';
import { Server } from './server.ts';
import { serveTyping } from './typing.ts';

/** Each key leaves a whole configuration as garbage. Left alone, V8 lets the heap grow to several times what is alive. */
const FRUGAL_HEAP = '--semi-space-growth-factor=1 --heap-growing-percent=20';

const WATCHED = [
  '**/*.{tf,tofu,tfvars,hcl}',
  '**/*.{tf,tofu,tfvars}.json',
  '**/.terraform/modules/modules.json',
  '**/.terraform/providers/**',
];

/** Serves one editor over standard input and output, and ends the process when that leaves. `self` runs loam. */
export function serve(surroundings: Pick<Session, 'cwd' | 'env' | 'home' | 'platform'>, self: readonly string[]): void {
  const never = new AbortController().signal;
  const session = { ...surroundings, notify: () => undefined, trapInterrupts: () => ({ stop: never, cancel: never }) };
  const connection = createConnection(process.stdin, process.stdout);
  let hasNews = false;
  const onNews = (): void => {
    hasNews = true;
    publisher.changed();
  };
  const server = new Server(connection, session, onNews);
  const publisher = new Publisher(server, () => {
    if (hasNews && server.client.workspace?.inlayHint?.refreshSupport)
      connection.languages.inlayHint.refresh().catch(() => undefined);
    hasNews = false;
  });
  // For a command, a bug is the end. Here it must cost one answer at most.
  process.removeAllListeners('uncaughtException');
  process.on('uncaughtException', (error) => process.stderr.write(`${server.explain(error)}\n`));
  process.stdout.on('error', () => process.exit(1));

  serveLifecycle(server, onNews);
  serveDocuments(server, publisher, onNews);
  serveTyping(server);
  serveNavigation(server);
  serveSemanticTokens(server);
  serveEdits(server, publisher);
  serveCommands(server, publisher, self);
  connection.listen();
  setFlagsFromString(FRUGAL_HEAP);
}

function serveLifecycle(server: Server, onNews: () => void): void {
  const { connection, workspace, uris } = server;
  const foldersAt = (list: readonly { uri: string }[]): string[] => list.flatMap(({ uri }) => uris.folder(uri) ?? []);
  connection.onInitialize(
    server.guarded(({ capabilities, initializationOptions, workspaceFolders, rootUri }) => {
      server.client = capabilities ?? {};
      server.configure(initializationOptions);
      workspace.folders = foldersAt(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []));
      return {
        capabilities: capabilitiesOf(server, initializationOptions),
        serverInfo: { name: 'loam', version: LOAM_VERSION },
      };
    }),
  );
  connection.onInitialized(() => {
    const { workspaceFolders, didChangeWatchedFiles } = server.client.workspace ?? {};
    const watchers = WATCHED.map((globPattern) => ({ globPattern }));
    if (didChangeWatchedFiles?.dynamicRegistration)
      connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }).catch(() => undefined);
    if (!workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      const gone = foldersAt(removed);
      workspace.folders = [...workspace.folders.filter((folder) => !gone.includes(folder)), ...foldersAt(added)];
      workspace.refresh();
      onNews();
    });
  });
  connection.onDidChangeConfiguration(({ settings }) => {
    const own = fieldOf(settings, 'loam');
    if (own === undefined) return;
    server.configure(own);
    workspace.refresh();
    onNews();
  });
  connection.onShutdown(() => workspace.plugins.close());
}

function serveDocuments(server: Server, publisher: Publisher, onNews: () => void): void {
  const { connection, documents, workspace, uris } = server;
  const on =
    (handle: (path: string, document: { uri: string; getText(): string }) => void) =>
    ({ document }: { document: { uri: string; getText(): string } }): void => {
      const path = server.pathOf(document.uri);
      if (!path) return;
      handle(path, document);
      publisher.changed(path);
    };
  documents.onDidChangeContent(
    on((path, document) => {
      uris.opened(path, document.uri);
      workspace.files.edit(path, document.getText());
    }),
  );
  documents.onDidSave(
    on(() => {
      workspace.refresh();
      refreshViews(server);
    }),
  );
  documents.onDidClose(on((path) => workspace.files.close(path)));
  connection.onDidChangeWatchedFiles(({ changes }) => {
    // An open document is not read from the disk.
    if (changes.every(({ uri }) => documents.get(uri))) return;
    workspace.refresh();
    refreshViews(server);
    onNews();
  });
  documents.listen(connection);
}
