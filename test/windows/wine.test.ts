// loam on Node for Windows, under Wine. docs/install.md says what that can show.
import { buildSync } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { WINE } from '../../tools/lab.mjs';
import { requires } from '../lab.ts';
import { readCase } from '../parity/lib/case-file.mjs';
import { evaluateExpressions } from '../parity/lib/expressions.mjs';
import { runScript } from '../parity/lib/script.mjs';
import { ROOT, scratch, succeed } from '../toolchain/scratch.ts';

const LOAM = join(ROOT, 'test/windows/loam');
const CASES = join(ROOT, 'test/parity/cases');
const NODE = join(process.env.LAB ?? '', 'windows', 'node.exe');
const SHORT_RUN = ['commands/state-mv-between-states.case'];
const NEEDS_PROVIDER =
  /(resource|data|ephemeral|list|action|provider) \\?"(?!terraform)|required_providers|with_scripted|with_registry|provider::(?!terraform)/;
const NEEDS_UNIX =
  /local-exec|\bgit\b|\bhg\b|with_sshd|\bkill\b|terragrunt|pre-commit|tflint|#!|\bnode |ulimit|\bscript -|with_terminal|tmux|Enter a value|staged_project|gate|\blaunch /;
const DIFFERENT = readFileSync(join(ROOT, 'test/windows/different.txt'), 'utf8').match(/^\S+\.case/gm);

// The server's own streams must not be ours, or we would wait for it to close them.
const start = (program, ...args) => spawnSync(program, args, { stdio: 'ignore' });
const server = (option) => start(join(dirname(WINE), 'wineserver'), option);
beforeAll(() => {
  if (!existsSync(WINE) || !existsSync(NODE)) return;
  const WINEPREFIX = mkdtempSync(join(tmpdir(), 'loam-wine-'));
  Object.assign(process.env, { WINE, WINEPREFIX, WINEDLLOVERRIDES: 'mscoree,mshtml=', WINEDEBUG: '-all' });
  delete process.env.NODE_EXTRA_CA_CERTS;
  server('-p60');
  start(WINE, 'winecfg', '-v', 'win10');
});
afterAll(() => {
  if (process.env.WINE !== WINE) return;
  server('-k');
  server('-w');
  rmSync(process.env.WINEPREFIX, { recursive: true, force: true });
});
beforeEach((context) => requires(context, WINE, NODE));

test('an apply saves its state, shuts out a second run, and has paths with slashes', () => {
  const cwd = scratch({
    'main.tf': `resource "terraform_data" "a" {
        provisioner "local-exec" {
          command     = "echo %Greeting%>said & %NODE% %LOAM% plan 2>second.log || exit 0"
          environment = { Greeting = "added" }
        }
      }
      output "cwd" { value = path.cwd }\r\n`,
  });
  const onWindows = (path) => `Z:${path.replaceAll('/', '\\')}`;
  const env = {
    ...process.env,
    HOME: scratch(),
    GREETING: 'inherited',
    NODE: onWindows(NODE),
    LOAM: onWindows(join(ROOT, 'bin/loam.js')),
  };
  succeed(`"${LOAM}" apply -auto-approve </dev/null`, cwd, env);
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  expect(JSON.parse(read('terraform.tfstate')).outputs.cwd.value).toBe(`Z:${cwd}`);
  expect(read('said').trim()).toBe('added');
  expect(read('second.log')).toContain('Error acquiring the state lock');
});

test('locks, renames, batch files and uploads', () => {
  const cwd = scratch({
    'Program Files/az.cmd': '@"%NODE%" -p "JSON.stringify(process.argv.slice(1))" %*\r\n',
    'git.cmd': '@echo 1\r\n',
    'project/folder/main.tf': '',
  });
  cpSync(join(ROOT, 'dist/native'), join(cwd, 'native'), { recursive: true });
  const alias = { 'fs-native-extensions': join(ROOT, 'src/system/files/lock-addon.ts') };
  buildSync({
    entryPoints: [join(ROOT, 'test/windows/system.ts')],
    outfile: join(cwd, 'system.cjs'),
    bundle: true,
    platform: 'node',
    alias,
  });
  succeed(`"${WINE}" "${NODE}" system.cjs </dev/null >seen 2>&1 || ! cat seen`, cwd);
  expect(JSON.parse(readFileSync(join(cwd, 'seen'), 'utf8'))).toEqual({
    locks: { wholeThenOurs: [true, false], oursThenWhole: [true, false], contentsAreFree: true },
    renamed: [true, 'new'],
    programs: {
      batch: ['show', 'two words', 'a&b', 'https://x/?a=1', 'C:\\dir\\', ''],
      unquotable: expect.stringContaining('is a batch file'),
      inWorkingFolder: 'git is not installed, or not on the PATH',
    },
    folderMode: 0o777,
  });
});

function longRun() {
  const names = readdirSync(CASES, { recursive: true }).filter(
    (name) => name.endsWith('.case') && !name.startsWith('library/'),
  );
  const fits = (text) => !NEEDS_PROVIDER.test(text) && !NEEDS_UNIX.test(text);
  return names.filter((name) => !DIFFERENT.includes(name) && fits(readFileSync(join(CASES, name), 'utf8')));
}

test.each(process.env.ALL_INSTALLS ? longRun() : SHORT_RUN)('%s', async (name) => {
  const testCase = readCase(join(CASES, name));
  const expressions = testCase.sections.get('expressions');
  const actual = await (expressions ? evaluateExpressions : runScript)(testCase, LOAM, false);
  expect(actual).toBe(expressions ?? testCase.sections.get('expected'));
});
