import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, relative } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { LOAM, requires } from '../lab.ts';
import { scratchFolder, writeFiles } from '../support/project.mjs';
import { run, succeed } from '../support/run.mjs';

const DRIVER = fileURLToPath(new URL('driver.lua', import.meta.url));
const HINT = 4;

/** A git repository with these files, and beside it a home folder with an empty cache. */
export function repository(context, files, variables = {}) {
  const outside = scratchFolder(context, { 'home/.keep': '' });
  const folder = writeFiles(join(outside, 'repository'), { '.git/HEAD': 'ref: refs/heads/main\n', ...files });
  const home = join(outside, 'home');
  const own = Object.entries(process.env).filter(([name]) => !/^(XDG_|NODE_EXTRA_CA_CERTS)/.test(name));
  const env = { ...Object.fromEntries(own), HOME: home, ...variables };
  const inside = (where) => ({ cwd: join(folder, where), env });
  return {
    outside,
    folder,
    env,
    loam: (line, where = '.') => succeed(process.execPath, [LOAM, ...line.split(' ')], inside(where)),
    tryLoam: (line, where = '.') => run(process.execPath, [LOAM, ...line.split(' ')], inside(where)),
    terraform: (line, where = '.') => succeed('terraform', line.split(' '), inside(where)),
  };
}

/** Real Neovim, with the server attached to each file that it opens. */
export async function neovim(context, { folder, env, hasRoot = true }, options = {}) {
  requires(context, 'nvim');
  const child = spawn('nvim', ['--headless', '--clean', '-n', '-l', DRIVER], { cwd: folder, env });
  const ended = once(child, 'close');
  context.onTestFinished(async () => {
    child.stdin.end();
    await ended;
  });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function call(name, ...args) {
    child.stdin.write(`${JSON.stringify({ name, args })}\n`);
    const { result, error } = JSON.parse((await answers.next()).value);
    if (error) throw new Error(error);
    return result;
  }
  async function at(marked, method, more = {}) {
    await call('go', marked);
    return call('request', `textDocument/${method}`, more);
  }
  const placesOf = (locations) =>
    locations.map(({ uri, range }) => `${relative(folder, fileURLToPath(uri))}:${range.start.line + 1}`).sort();
  const remarks = async () =>
    (await call('diagnostics')).sort((a, b) => `${a.file} ${a.code}`.localeCompare(`${b.file} ${b.code}`));
  const everything = { start: { line: 0, character: 0 }, end: { line: 10_000, character: 0 } };
  return {
    capabilities: await call('start', [process.execPath, LOAM, 'lsp'], hasRoot && folder, options),
    call,
    at,
    remarks,
    /** With a text, that replaces what the file has, and is not saved. */
    async open(path, text?) {
      await call('open', path);
      if (text !== undefined) await call('replace', text);
    },
    problems: async () =>
      (await remarks())
        .filter(({ severity }) => severity < HINT)
        .map(({ file, code, marked }) => `${file} ${code} ${marked}`.trim()),
    hover: async (marked) => (await at(marked, 'hover'))?.contents.value,
    complete: async (marked) => (await at(marked, 'completion')).items.map(({ label }) => label),
    definition: async (marked) => placesOf(await at(marked, 'definition')),
    references: async (marked) => placesOf(await at(marked, 'references', { context: { includeDeclaration: false } })),
    hints: async () =>
      (await call('request', 'textDocument/inlayHint', { range: everything })).map(
        ({ position, label }) => `${position.line + 1} ${label}`,
      ),
    rename: async (marked, newName) => call('apply', await at(marked, 'rename', { newName })),
    async fix(marked, title) {
      await call('diagnostics');
      const actions = await at(marked, 'codeAction', { range: everything, context: { diagnostics: [] } });
      const chosen = actions.find((action) => action.title === title);
      if (!chosen) throw new Error(`The fixes are: ${actions.map((action) => action.title).join('; ')}`);
      await call('apply', chosen.edit);
    },
    command: (name, path = '.') =>
      call('request', 'workspace/executeCommand', {
        command: `terraform-ls.${name}`,
        arguments: [`uri=file://${join(folder, path)}`],
      }),
  };
}
