// To build a package from a git URL, npm runs `npm install` in a temporary clone. Under `npm install -g` that inner
// command inherits the -g: it installs no build tools, and links the clone as a global package, setting aside what was there.
// No setting of a package prevents that, so it is undone here. Only loam-iac's own names are touched.
import { existsSync, lstatSync, readdirSync, realpathSync, renameSync, unlinkSync } from 'node:fs';
import { join, sep } from 'node:path';
import { root, run } from './prepare.mjs';

const NAME = 'loam-iac';
const SET_ASIDE = /^\.loam-iac-[A-Za-z0-9]{8}$/;

/** Does nothing in any other kind of install, such as `npm link` in a checkout. */
export function mendGlobalGitInstall({ env, platform } = process) {
  const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
  if (!isGlobal || !isInside(env.npm_config_cache)) return;
  undoLink(env.npm_config_global_prefix, platform === 'win32');
  if (existsSync(join(root, 'node_modules', 'esbuild'))) return;
  const here = ['--global=false', '--location=project', '--prefix=.'];
  run('npm', ['ci', ...here, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    shell: platform === 'win32',
  });
}

/** npm's temporary clones are in its cache. */
function isInside(cache) {
  return Boolean(cache) && existsSync(cache) && realpathSync(root).startsWith(realpathSync(cache) + sep);
}

function undoLink(prefix, isWindows) {
  const modules = join(prefix, isWindows ? '' : 'lib', 'node_modules');
  const target = join(modules, NAME);
  const isLink = lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || realpathSync(target) !== realpathSync(root)) return;
  unlinkSync(target);
  const setAside = readdirSync(modules).find((name) => SET_ASIDE.test(name));
  if (setAside) renameSync(join(modules, setAside), target);
}
