// Times the language server: npx tsx tools/bench/editor.ts MODULE_FOLDER FILE [REPOSITORY...]
// All are copied into one repository. FILE is typed in, and then a file is opened in some of the other root modules.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { CompletionList } from 'vscode-languageserver/node';
import { lspClient, type LspClient } from '../../test/support/lsp-client.ts';

const LOAM = fileURLToPath(new URL('../../bin/loam.js', import.meta.url));
const STARTS = 3;
const OPEN_ROOTS = 20;
/** The time from one key's diagnostics to the next key. */
const TYPING_PAUSE_MS = 100;
const TYPED = 'bucket = lower("a")\nforce_destroy';
const HEADER = 'resource "aws_s3_bucket" "typed" {';

const [source, file, ...others] = process.argv.slice(2);
if (!source || !file) throw new Error('Name the folder of a module, and a file in it to type in.');
const home = realpathSync(mkdtempSync(join(tmpdir(), 'bench-')));
const folder = join(home, 'repository');
const env = { ...process.env, HOME: home, NODE_EXTRA_CA_CERTS: undefined };
const path = `module/${file}`;

const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1]!;
const report = (what: string, figure: number, unit: string): void =>
  console.log(`| ${what} | ${Math.round(figure)} ${unit} |`);

/** On a busy machine, the CPU time of the server's main thread tells more than the clock. */
interface Time {
  readonly clock: number;
  readonly cpu: number;
}

function now({ child }: LspClient): Time {
  const nanoseconds = parseInt(readFileSync(`/proc/${child.pid}/schedstat`, 'utf8'));
  return { clock: performance.now(), cpu: nanoseconds / 1e6 };
}

async function timed<T>(client: LspClient, times: Time[], work: () => Promise<T>, start = now(client)): Promise<T> {
  const result = await work();
  const end = now(client);
  times.push({ clock: end.clock - start.clock, cpu: end.cpu - start.cpu });
  return result;
}

function reportTimes(what: string, times: Time[]): void {
  const cpu = Math.round(median(times.map((time) => time.cpu)));
  report(what, median(times.map((time) => time.clock)), `ms, CPU ${cpu} ms`);
}

/** Gives the file to open in each chosen root module. These get the module's providers, and no remote module. */
function prepare(): string[] {
  const options = {
    recursive: true,
    verbatimSymlinks: true,
    filter: (one: string) => !/\/\.(git|terraform)$/.test(one),
  };
  const module = join(folder, 'module');
  cpSync(source!, module, options);
  for (const other of others) cpSync(other, join(folder, basename(other)), options);
  mkdirSync(join(folder, '.git'));
  const { status, stderr } = spawnSync(process.execPath, [LOAM, 'init', '-no-color'], { cwd: module, env });
  if (status !== 0) throw new Error(String(stderr));

  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.tf'));
  const roots = files
    .sort()
    .filter((name) => /^\s*(backend "|cloud \{)/m.test(readFileSync(join(folder, name), 'utf8')));
  report('Root modules beside it', roots.length, `(${files.length} files in all)`);
  const chosen = roots.filter((_, at) => at % Math.ceil(roots.length / OPEN_ROOTS) === 0);
  for (const root of chosen)
    for (const name of ['.terraform.lock.hcl', '.terraform/providers'])
      cpSync(join(module, name), join(folder, dirname(root), name), { recursive: true, verbatimSymlinks: true });
  return chosen;
}

function reportMemory(when: string, { child }: LspClient): void {
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))![1];
  report(`Peak memory ${when}`, (Number(peak) * 1024) / 1e6, 'MB');
}

/** Each key gets a completion request and, as in an editor that shows them, a request for hints. */
async function type(client: LspClient, before: string): Promise<void> {
  const [checks, completions] = [[] as Time[], [] as Time[]];
  let offered = 0;
  for (let length = 1; length <= TYPED.length; length++) {
    const lines = `${before}\n${HEADER}\n${TYPED.slice(0, length)}`.split('\n');
    const position = { line: lines.length - 1, character: lines.at(-1)!.length };
    const text = `${lines.join('\n')}\n}\n`;
    const checked = timed(client, checks, () => client.set(path, text));
    const { items } = await timed(client, completions, () =>
      client.ask<CompletionList>('completion', path, { position }),
    );
    offered += items.filter(({ label }) => label === 'force_destroy').length;
    await checked;
    await client.ask('inlayHint', path, {
      range: { start: { line: Math.max(0, position.line - 50), character: 0 }, end: position },
    });
    await sleep(TYPING_PAUSE_MS);
  }
  if (offered === 0) throw new Error("The AWS provider's schema was not used.");
  reportTimes('Diagnostics after a key', checks);
  reportTimes('Completion', completions);
}

try {
  const roots = prepare();
  const text = readFileSync(join(folder, path), 'utf8');
  const starts: Time[] = [];
  for (let run = 1; run <= STARTS; run++) {
    const start = { clock: performance.now(), cpu: 0 };
    const client = await lspClient([process.execPath, LOAM], folder, env);
    await timed(client, starts, () => client.set(path, text), start);
    if (run === STARTS) {
      reportTimes('First diagnostics', starts);
      const command = {
        command: 'terraform-ls.terraform.validate',
        arguments: [`uri=${client.uriOf('module')}`],
      };
      const complete: Time[] = [];
      await timed(client, complete, () => client.connection.sendRequest('workspace/executeCommand', command), start);
      reportTimes("With the providers' own checks", complete);
      await type(client, text);
      reportMemory('after typing', client);
      for (const root of roots) await client.set(root, readFileSync(join(folder, root), 'utf8'));
      await client.connection.sendRequest('workspace/symbol', { query: 'bucket' });
      reportMemory(`after opening ${roots.length} more root modules and a search for symbols`, client);
    }
    await client.end();
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
