// Each shell is the real one, with the line that -install-autocomplete gives it.
import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { LOAM, programPath, requires } from '../lab.ts';
import { scratchFolder } from '../support/project.mjs';
import { succeed } from '../support/run.mjs';

const ODD = `terraform_data.odd["it's $(touch ran) a:b!"]`;
const PROFILE = 'home/.config/powershell/Microsoft.PowerShell_profile.ps1';
const FILES = {
  'app/main.tf': `resource "terraform_data" "odd" { for_each = toset(["it's $(touch ran) a:b!"]) }
    module "net" { source = "./net" }
    output "address" { value = 1 }`,
  'app/net/main.tf': 'resource "terraform_data" "vpc" {}',
  'home/.bashrc': '',
  'home/.zshrc': '',
  'home/.config/fish/config.fish': '',
};
/** What is typed before Tab, and the word that loam must then get. */
const LINES = [
  ['loam worksp', 'workspace'],
  ['loam plan -detailed', '-detailed-exitcode'],
  ['loam -chdir=app workspace select sta', 'staging'],
  ['loam -chdir=app env select sta', 'staging'],
  ['loam -chdir=app output ad', 'address'],
  ['loam -chdir=app state show terraform_data.o', ODD],
  ["loam -chdir=app taint -lock-timeout 1s 'terraform_data.o", ODD],
  ['loam -chdir=app plan -target=module.net.t', '-target=module.net.terraform_data.vpc'],
  ['loam -chdir=app plan -replace module.net.t', 'module.net.terraform_data.vpc'],
];
const WORDS = LINES.map(([, word]) => word);

async function project(context, files = {}) {
  const cwd = scratchFolder(context, { ...FILES, ...files });
  mkdirSync(join(cwd, 'bin'));
  symlinkSync(LOAM, join(cwd, 'bin', 'loam'));
  const shells = PROFILE in files ? [dirname(programPath('pwsh'))] : [];
  const PATH = [join(cwd, 'bin'), dirname(process.execPath), '/usr/bin', '/bin', ...shells].join(delimiter);
  const options = { cwd, env: { PATH, HOME: join(cwd, 'home'), TERM: 'dumb', POWERSHELL_TELEMETRY_OPTOUT: '1' } };
  for (const words of ['init', 'workspace new staging', 'apply -auto-approve']) {
    await succeed(LOAM, ['-chdir=app', ...words.split(' ')], options);
  }
  await succeed(LOAM, ['-install-autocomplete'], options);
  return options;
}

test.for(['bash', 'zsh'])('Tab in %s types a word that the shell reads back whole', async (shell, context) => {
  requires(context, shell, 'script');
  const options = await project(context);
  // Control-A goes to the start of the line, so that the shell runs `last` on the completed words.
  const keys = [
    'last() { for word; do :; done; printf "%s\\n" "$word" >>words; }',
    ...LINES.map(([typed]) => `${typed}\t\x01last `),
    'exit',
  ];
  const terminal = spawn('script', ['-qec', `${shell} -i`, join(options.cwd, 'screen')], {
    ...options,
    env: { ...options.env, PS1: 'ready>' },
  });
  context.onTestFinished(() => void terminal.kill());
  // The line editor is ready for keys once it has drawn a prompt.
  terminal.stdout.once('data', () => terminal.stdin.write(`${keys.join('\r')}\r`)).resume();
  await new Promise((resolve) => terminal.on('close', resolve));
  expect(readFileSync(join(options.cwd, 'words'), 'utf8').trimEnd().split('\n')).toEqual(WORDS);
  expect(existsSync(join(options.cwd, 'ran'))).toBe(false);
});

test('fish offers the same words', async (context) => {
  requires(context, 'fish');
  const script = 'for line in $argv; complete -C $line; end';
  const printed = await succeed('fish', ['-c', script, ...LINES.map(([typed]) => typed)], await project(context));
  expect(printed.trimEnd().split('\n')).toEqual(WORDS);
});

if (process.env.ALL_INSTALLS)
  test('PowerShell offers them quoted, from a profile in UTF-16', async (context) => {
    requires(context, 'pwsh');
    const profile = Buffer.from('\ufeff# café\r\n', 'utf16le');
    const options = await project(context, { [PROFILE]: profile });
    writeFileSync(join(options.cwd, 'lines'), LINES.map(([typed]) => typed).join('\n'));
    const script = `Get-Content lines | ForEach-Object {
      Invoke-Expression "Write-Output -- $((TabExpansion2 $_ $_.Length).CompletionMatches.CompletionText)" }`;
    expect((await succeed('pwsh', ['-Command', script], options)).trimEnd().split('\n')).toEqual(WORDS);
    await succeed(LOAM, ['-uninstall-autocomplete'], options);
    expect(readFileSync(join(options.cwd, PROFILE))).toEqual(profile);
  });

test('a folder with no project, or a backend that is not set up, gives no names and no error', async (context) => {
  const cwd = scratchFolder(context, {
    'a/main.tf': 'terraform {\n backend "pg" {}\n}\nresource "terraform_data" "a" {}',
  });
  const offer = (line) => succeed(LOAM, [], { cwd, env: { ...process.env, COMP_LINE: line } });
  expect(await offer('loam -chdir=nowhere state show ')).toBe('');
  expect(await offer('loam -chdir=a workspace select ')).toBe('');
  expect(await offer('loam -chdir=a plan -target=')).toBe('-target=terraform_data.a\n');
});

test('the addresses are those of the state that -state names', async (context) => {
  const cwd = scratchFolder(context, { 'main.tf': 'resource "terraform_data" "a" {}' });
  await succeed(LOAM, ['apply', '-auto-approve'], { cwd });
  await succeed(LOAM, ['state', 'mv', '-state-out=other.tfstate', 'terraform_data.a', 'terraform_data.b'], { cwd });
  for (const option of ['-state=other.tfstate', '-state other.tfstate']) {
    const env = { ...process.env, COMP_LINE: `loam state rm ${option} ` };
    expect(await succeed(LOAM, [], { cwd, env })).toBe('terraform_data.b\n');
  }
});
