import { spawn } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { createMessageConnection, type Diagnostic, type InitializeResult } from 'vscode-languageserver/node';

export type LspClient = Awaited<ReturnType<typeof lspClient>>;

/** A bare client, for what no editor would send and for timing. The first argument is the command that runs loam. */
export async function lspClient(
  [program, ...words]: string[],
  folder: string,
  env: NodeJS.ProcessEnv,
  capabilities = {},
) {
  const child = spawn(program!, [...words, 'lsp'], { cwd: folder, env });
  const connection = createMessageConnection(child.stdout, child.stdin);
  const waiting = new Map<string, (diagnostics: Diagnostic[]) => void>();
  const versions = new Map();
  const complaints: string[] = [];
  child.stderr.on('data', (text) => complaints.push(String(text)));
  connection.onNotification('window/logMessage', ({ message }) => void complaints.push(message));
  connection.onNotification('textDocument/publishDiagnostics', ({ uri, version, diagnostics }) =>
    waiting.get(`${uri} ${version}`)?.(diagnostics),
  );
  connection.listen();
  const uriOf = (path: string) => pathToFileURL(`${folder}/${path}`).href;
  const started = await connection.sendRequest<InitializeResult>('initialize', {
    processId: null,
    rootUri: uriOf(''),
    capabilities,
  });
  void connection.sendNotification('initialized', {});
  return {
    child,
    connection,
    complaints,
    uriOf,
    capabilities: started.capabilities,
    /** Opens or changes a document, and gives the diagnostics of that text. */
    set(path: string, text: string): Promise<Diagnostic[]> {
      const uri = uriOf(path);
      const version = (versions.get(uri) ?? 0) + 1;
      versions.set(uri, version);
      const textDocument = { uri, version, languageId: 'terraform', text };
      const change = { textDocument: { uri, version }, contentChanges: [{ text }] };
      if (version === 1) void connection.sendNotification('textDocument/didOpen', { textDocument });
      else void connection.sendNotification('textDocument/didChange', change);
      return new Promise((resolve) => waiting.set(`${uri} ${version}`, resolve));
    },
    ask: <Result>(method: string, path: string, params = {}) =>
      connection.sendRequest<Result>(`textDocument/${method}`, { textDocument: { uri: uriOf(path) }, ...params }),
    async end() {
      const exited = new Promise((resolve) => child.once('exit', resolve));
      await connection.sendRequest('shutdown');
      void connection.sendNotification('exit');
      return exited;
    },
  };
}
