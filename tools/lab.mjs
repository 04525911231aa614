// The real programs that tests and benchmarks drive: Terraform, OpenTofu, providers and servers.
// They are installed once into $LAB, from conda-forge. Without a conda, only the providers can be had.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { loam } from './prepare.mjs';

const LAB = process.env.LAB || join(homedir(), '.cache', 'loam-lab');
const MIRROR = join(LAB, 'mirror');
export const WINE = '/usr/lib/wine/wine64';
const HOSTS = ['registry.terraform.io', 'registry.opentofu.org'];

// The mirror files every provider under hashicorp/, as conda-forge does.
const PROVIDERS = {
  providers: {
    'hashicorp/null': '3.3.0',
    'hashicorp/random': '3.9.0',
    'hashicorp/local': '2.9.0',
    'hashicorp/tls': '4.3.0',
    'hashicorp/time': '0.14.0',
    'hashicorp/archive': '2.8.0',
    'hashicorp/external': '2.4.0',
    'hashicorp/http': '3.6.0',
    'hashicorp/cloudinit': '2.4.0',
    'hashicorp/aws': '6.46.0',
    'cyrilgdn/postgresql': '1.26.0',
    'mastercard/restapi': '3.0.0',
  },
  'older-providers': { 'hashicorp/random': '3.7.2' },
  'server-providers': { 'hashicorp/kubernetes': '3.1.0', 'hashicorp/vault': '5.9.0' },
  ...(process.env.ALL_PROVIDERS && {
    'more-providers': {
      'hashicorp/helm': '3.1.2',
      'hashicorp/consul': '2.23.0',
      'hashicorp/dns': '3.5.0',
      'hashicorp/google': '7.33.0',
      'hashicorp/azurerm': '4.74.0',
    },
  }),
};

/** Each becomes one conda environment, whose programs go on the PATH. */
const TOOLS = {
  peers: ['terraform=1.15.5', 'opentofu=1.11.5', 'jq', 'hyperfine', 'grpcurl'],
  ecosystem: ['terragrunt=1.0.6', 'tflint', 'pre-commit', 'conftest'],
  // The newest Node, which only the install tests use.
  packaging: ['nodejs', 'actionlint', 'shellcheck'],
  moto: ['moto=5.1.22', 'flask', 'flask-cors'],
  stores: ['consul=1.7.3', 'etcd=3.4.16', 'kubernetes-server=1.34.3'],
  vault: ['vault=2.0.1'],
  editor: ['nvim=0.12.2'],
};

/** Node for Windows, which runs under Wine. */
const WINDOWS_NODE = ['--platform', 'win-64', '--no-deps', 'nodejs=22'];

/** Azure's storage emulator is an npm package, but too large to be one of the project's own dependencies. */
const AZURITE = 'azurite@3.35.0';

/** Installs what is missing, and gives an environment in which every tool stays on this machine. */
export function labEnvironment() {
  const conda = ['micromamba', 'mamba', 'conda'].find((name) => spawnSync(name, ['--version']).status === 0);
  mkdirSync(LAB, { recursive: true });
  if (conda) for (const [name, packages] of Object.entries(TOOLS)) installPart(conda, name, packages);
  else console.error('No micromamba or conda: tests that need Terraform, OpenTofu or the AWS emulator are skipped.');
  if (conda && existsSync(WINE)) installPart(conda, 'windows', WINDOWS_NODE);
  if (conda && process.env.ALL_INSTALLS) installPart(conda, 'powershell', ['powershell']);
  const mirrorSet = (set) => (conda ? mirrorFromConda(conda, set) : mirrorFromRegistry(set));
  once(MIRROR, () => Object.keys(PROVIDERS).every(mirrorSet), Object.keys(PROVIDERS).flatMap(packagesOf));

  const azurite = join(LAB, 'azurite');
  const npmArgs = ['install', '--prefix', azurite, '--ignore-scripts', '--no-audit', '--no-fund', AZURITE];
  once(azurite, () => spawnSync('npm', npmArgs, { stdio: ['ignore', 2, 2] }).status === 0);

  const cliConfig = join(LAB, 'cli.tfrc');
  writeFileSync(
    cliConfig,
    `disable_checkpoint = true\nprovider_installation {\n  filesystem_mirror { path = ${JSON.stringify(MIRROR)} }\n}\n`,
  );
  const [peers, ...others] = [...Object.keys(TOOLS), 'powershell'].map((name) => join(LAB, name, 'bin'));
  // Whatever points at a real account or project must not reach the tests.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(TF_|AWS_|ARM_|GOOGLE_|KUBE|CONSUL_|PG|LOAM_)/.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    LAB,
    PATH: [peers, process.env.PATH, ...others, join(azurite, 'node_modules', '.bin')].join(delimiter),
    TF_CLI_CONFIG_FILE: cliConfig,
    CHECKPOINT_DISABLE: '1',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: 'http://127.0.0.1:5555',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_REGION: 'us-east-1',
    AWS_S3_USE_PATH_STYLE: 'true',
  };
}

/** The marker lists the folder's `contents`, so that a lab made earlier gains what is new. */
function once(folder, install, contents = []) {
  const marker = join(folder, '.done');
  const installed = existsSync(marker) && readFileSync(marker, 'utf8').split('\n');
  if (installed && contents.every((item) => installed.includes(item))) return true;
  console.error(`Installing ${folder}`);
  if (!install()) return console.error(`Could not install ${folder}: the tests that need it are skipped.`);
  writeFileSync(marker, contents.join('\n'));
  return true;
}

function installPart(conda, name, packages, contents) {
  const prefix = join(LAB, name);
  const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages];
  return once(prefix, () => spawnSync(conda, args, { stdio: ['ignore', 2, 2] }).status === 0, contents);
}

function packagesOf(set) {
  return Object.entries(PROVIDERS[set]).map(
    ([source, version]) => `terraform-provider-${source.split('/')[1]}=${version}`,
  );
}

function mirrorFromConda(conda, set) {
  const packages = packagesOf(set);
  if (!installPart(conda, set, packages, packages)) return false;
  return addToMirror(join(LAB, set, 'plugins', HOSTS[0], 'hashicorp'), '');
}

/** loam installs them itself, from the public OpenTofu registry. */
function mirrorFromRegistry(set) {
  const folder = mkdtempSync(join(tmpdir(), 'loam-providers-'));
  const entries = Object.entries(PROVIDERS[set]).map(([source, version]) => [
    source.split('/')[1],
    { source: `${HOSTS[1]}/${source}`, version },
  ]);
  writeFileSync(
    join(folder, 'main.tf.json'),
    JSON.stringify({ terraform: { required_providers: Object.fromEntries(entries) } }),
  );
  const isInstalled =
    spawnSync(process.execPath, [loam, 'init'], { cwd: folder, stdio: ['ignore', 2, 2] }).status === 0 &&
    entries.every(([name, { source }]) => addToMirror(join(folder, '.terraform', 'providers', source), name));
  rmSync(folder, { recursive: true, force: true });
  return isInstalled;
}

/** Hard links where it can: the AWS provider alone is over a gigabyte. */
function addToMirror(folder, name) {
  for (const host of HOSTS) {
    const target = join(MIRROR, host, 'hashicorp', name);
    mkdirSync(target, { recursive: true });
    if (spawnSync('cp', ['-aln', `${folder}/.`, target]).status !== 0)
      cpSync(folder, target, { recursive: true, force: false, dereference: true });
  }
  return true;
}

/** Puts this process in the lab. */
export function useLab() {
  const env = labEnvironment();
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}
