// What the folders of other people's projects need, and what makes one unsafe to run.
// It reads text, not syntax, so that a fault in loam's parser cannot hide a folder. It errs towards skipping.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';

const LAB_PROVIDERS = new Set('archive aws cloudinit external http local null random terraform time tls'.split(' '));
if (process.env.ALL_PROVIDERS) LAB_PROVIDERS.add('google').add('azurerm');
const HAZARDS = {
  'runs a script': /provisioner"?[\s:]|data"?[\s:{]+"?external\b/,
  'reaches outside':
    /data"?[\s:{]+"?(http|tls_certificate|aws_ip_ranges|terraform_remote_state)\b|\bendpoints\s*\{|\bhttps?_proxy\s*=|"keybase:/,
  'uses files outside its tree': /"~\/|pathexpand\(|\b(filename|output_path)\s*=\s*"\/|\bfile\w*\("\//,
};
export const MODULE_CALL = /^module\s+"?[\w-]+"?\s*\{[^]*?^\}/gm;
export const MODULE_SOURCE = /^\s*source\s*=\s*"([^"]+)"/m;
const VARIABLE = /^variable\s+"?([\w-]+)"?\s*\{([^\n]*\}\s*$|[^]*?^\})/gm;

export const isConfiguration = (name) => /\.tf(\.json)?$/.test(name);
export const isTest = (name) => /\.tftest\.hcl$/.test(name);

export function filesUnder(root) {
  return readdirSync(root, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === '.git' || entry.name === '.terraform') return [];
    return entry.isDirectory() ? filesUnder(join(root, entry.name)) : [join(root, entry.name)];
  });
}

export function foldersUnder(root) {
  return [...new Set(filesUnder(root).filter(isConfiguration).map(dirname))].sort();
}

function textOf(folder, wanted) {
  if (!existsSync(folder)) return '';
  const files = readdirSync(folder)
    .filter(wanted)
    .map((name) => join(folder, name));
  const texts = files.filter(existsSync).map((file) => readFileSync(file, 'utf8'));
  return texts.join('\n').replace(/^\s*(#|\/\/).*$/gm, '');
}

const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** Follows module calls, those of test files too, from one folder. */
export function survey(folder) {
  const tests = textOf(folder, isTest) + textOf(join(folder, 'tests'), isTest);
  const modules = new Set([folder]);
  let text = tests;
  let lacksModule = false;
  const follow = (from, source) => {
    if (source?.startsWith('.') && existsSync(join(from, source))) modules.add(join(from, source, '.'));
    else lacksModule = true;
  };
  for (const source of captures(tests, /\bmodule\s*\{\s*source\s*=\s*"([^"]+)"/g)) follow(folder, source);
  for (const module of modules) {
    const own = textOf(module, isConfiguration);
    for (const call of own.match(MODULE_CALL) ?? []) follow(module, MODULE_SOURCE.exec(call)?.[1]);
    text += `\n${own}`;
  }
  const providers = new Set([
    ...captures(text, /^(?:resource|data|ephemeral|provider)\s+"?([a-z0-9]+)/gm),
    ...captures(text, /\bsource\s*=\s*"(?:registry\.terraform\.io\/)?[\w-]+\/([\w-]+)"/g),
  ]);
  const inputs = textOf(folder, (name) => /(^terraform|\.auto)\.tfvars(\.json)?$/.test(name));
  const unset = [...textOf(folder, isConfiguration).matchAll(VARIABLE)]
    .filter(
      ([, name, body]) => !/\bdefault\s*=/.test(body) && !new RegExp(`^\\s*"?${name}"?\\s*[=:]`, 'm').test(inputs),
    )
    .map(([, name]) => name);
  return {
    modules: [...modules],
    providers,
    unset,
    lacksModule,
    lacksProvider: [...providers].some((name) => !LAB_PROVIDERS.has(name)),
    hasTests: tests !== '',
    hazard: Object.keys(HAZARDS).find((name) => HAZARDS[name].test(text)),
  };
}

/** Why a mode of `compare` cannot run on a surveyed folder, if it cannot. */
export function reasonToSkip(found, mode) {
  if (found.lacksProvider) return 'needs another provider';
  if (found.lacksModule) return 'needs another module';
  if (mode === 'validate') return undefined;
  if (found.hazard) return found.hazard;
  return mode !== 'test' && found.unset.length > 0 ? 'needs inputs' : undefined;
}
