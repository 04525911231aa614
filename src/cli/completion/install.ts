// Puts completion into each shell's start-up files.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '../../base/index.ts';
import { runProgram } from '../../system/net/index.ts';
import type { Host } from '../host.ts';

// With -o default, the shell offers file names wherever loam offers nothing.
const BASH = 'complete -o default -C loam loam';
// zsh can read bash's line too, but then cuts an address at its first space.
const ZSH = [
  '_loam() { local -a found=(${(f)"$(COMP_LINE="${words[1,CURRENT]}" loam)"});',
  "compadd -S '' -- ${(M)found:#*=} || compadd -a found || _files };",
  '(( $+functions[compdef] )) || { autoload -U compinit && compinit }; compdef _loam loam',
].join(' ');
const FISH = "complete -c loam -a '(env COMP_LINE=(commandline -cp) loam)'\n";
// One line, so that it can be found and removed. The cursor may stand past the command's text, after a space.
const POWERSHELL = [
  'Register-ArgumentCompleter -Native -CommandName loam -ScriptBlock { param($word, $command, $at)',
  '$length = $at - $command.Extent.StartOffset;',
  String.raw`$env:COMP_LINE = $command.Extent.Text.PadRight($length).Substring(0, $length).Replace('\', '/');`,
  'try { $found = loam } finally { $env:COMP_LINE = $null };',
  String.raw`$found | ForEach-Object { if ($_ -match '^(-[\w=-]+|\w[\w.-]*)$') { $_ } else {`,
  `"'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($_) + "'" } } }`,
].join(' ');

/** Changes the start-up file of each shell that the user has one for. */
export async function setAutocomplete(isWanted: boolean, host: Host): Promise<void> {
  const { home, env } = host;
  const bash = ['.bashrc', '.bash_profile', '.bash_login']
    .map((name) => join(home, name))
    .find((path) => existsSync(path));
  const zsh = join(env['ZDOTDIR'] || home, '.zshrc');
  const fish = join(env['XDG_CONFIG_HOME'] || join(home, '.config'), 'fish');
  const changes = [
    ...(bash ? [setLine(bash, BASH, isWanted)] : []),
    ...(existsSync(zsh) ? [setLine(zsh, ZSH, isWanted)] : []),
    ...(existsSync(fish) ? [setFile(join(fish, 'completions', 'loam.fish'), FISH, isWanted)] : []),
    ...(await powerShellProfiles(host)).map((path) => setLine(path, POWERSHELL, isWanted)),
  ];
  if (changes.length === 0 && isWanted) {
    throw new Failure(
      'Did not find any shells to install',
      `There is no start-up file for bash, zsh or fish in ${home}, and no PowerShell profile. For bash, make ~/.bashrc and try again. For PowerShell, make the file that $PROFILE names.`,
    );
  }
  const changed = changes.filter((path) => path !== undefined);
  for (const path of changed)
    host.stdout(
      `${isWanted ? 'Added completion to' : 'Removed completion from'} ${path}. It takes effect in a new shell.\n`,
    );
  if (changed.length === 0) host.stdout(`Completion is ${isWanted ? 'already' : 'not'} installed.\n`);
}

/** Only PowerShell knows where its profile is: Windows may have moved the Documents folder. */
async function powerShellProfiles({ env }: Host): Promise<string[]> {
  // Base64 gets past the console's code page.
  const script = '[Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($PROFILE))';
  const ask = (program: string): Promise<string> =>
    runProgram(program, ['-NoProfile', '-NonInteractive', '-Command', script], { env }).catch(() => '');
  const answers = await Promise.all(['pwsh', 'powershell'].map(ask));
  return answers.map((answer) => Buffer.from(answer, 'base64').toString()).filter((path) => existsSync(path));
}

/** Gives the path if it changed. Every other byte stays as it is, also in the UTF-16 that Windows PowerShell writes. */
function setLine(path: string, line: string, isWanted: boolean): string | undefined {
  const bytes = readFileSync(path);
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'latin1';
  const text = bytes.toString(encoding);
  const lines = text.split('\n');
  const others = lines.filter((other) => other.trimEnd() !== line);
  if (others.length < lines.length === isWanted) return undefined;
  const added = `${text === '' || text.endsWith('\n') ? '' : '\n'}${line}\n`;
  writeFileSync(path, isWanted ? added : others.join('\n'), { encoding, flag: isWanted ? 'a' : 'w' });
  return path;
}

function setFile(path: string, text: string, isWanted: boolean): string | undefined {
  if (existsSync(path) === isWanted) return undefined;
  mkdirSync(dirname(path), { recursive: true });
  if (isWanted) writeFileSync(path, text);
  else rmSync(path);
  return path;
}
