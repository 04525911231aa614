import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { filesOf, followPage } from '../support/doc-examples.mjs';
import { lspClient } from '../support/lsp-client.ts';
import { commitAll, ROOT, scratch, shell, succeed } from './scratch.ts';

const SOURCES = [
  '.gitignore',
  '.pre-commit-hooks.yaml',
  'LICENSE',
  'bin',
  'examples/hello/main.tf',
  'package.json',
  'package-lock.json',
  'tools',
  'src',
  'tsconfig.json',
];
const MOST_MEGABYTES = 20;
const isWindows = process.platform === 'win32';
// Each install from git fetches and builds everything, so all but one wait for this.
const isThorough = Boolean(process.env.ALL_INSTALLS);

const nodes = [['this Node', dirname(process.execPath)]];
if (process.env.LAB) nodes.push(['the newest Node', join(process.env.LAB, 'packaging', 'bin')]);

let source, tarball;
beforeAll(() => {
  source = mkdtempSync(join(tmpdir(), 'loam-source-'));
  for (const path of SOURCES) cpSync(join(ROOT, path), join(source, path), { recursive: true });
  commitAll(source);
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'), 'junction');
  succeed('npm pack', source, environment(dirname(process.execPath)));
  tarball = join(
    source,
    readdirSync(source).find((name) => name.endsWith('.tgz')),
  );
});
afterAll(() => rmSync(source, { recursive: true, force: true }));

/** Without what `npm test` or `npx` says about this checkout, and with a compiler that cannot be found. */
function environment(...folders) {
  const isOwn = (name) =>
    /^(path$|npm_(package|lifecycle|command|execpath|node_execpath|config_((local_|global_)?prefix|globalconfig)))/i.test(
      name,
    );
  const inherited = Object.entries(process.env).filter(([name]) => !isOwn(name));
  return {
    ...Object.fromEntries(inherited),
    PATH: [...folders, process.env.PATH].join(delimiter),
    CC: 'none',
    CXX: 'none',
  };
}

const MODULES = isWindows ? 'node_modules' : 'lib/node_modules';
// What npm has set aside of a package with a name much like ours.
const NEIGHBOURS = {
  [`${MODULES}/other/package.json`]: '{}',
  [`${MODULES}/.loam-iac-extras-AbCd1234/package.json`]: '{}',
};

function installAndUse(spec, nodeFolder, prefix = scratch(NEIGHBOURS)) {
  const env = environment(isWindows ? prefix : join(prefix, 'bin'), nodeFolder);
  succeed(`npm install -g --no-audit --no-fund --prefer-offline --prefix "${prefix}" "${spec}"`, prefix, env);
  const installed = join(prefix, MODULES, 'loam-iac');
  expect(readdirSync(join(prefix, MODULES)).sort()).toEqual(['.loam-iac-extras-AbCd1234', 'loam-iac', 'other']);
  if (!isWindows) expect(readdirSync(join(prefix, 'bin'))).toEqual(['loam']);
  expect(readdirSync(installed)).not.toContain('node_modules');

  const project = scratch({
    'main.tf':
      'resource "terraform_data" "a" { input = yamldecode("a: 1").a }\noutput "a" { value = terraform_data.a.output }',
  });
  succeed('loam init && loam apply -auto-approve && loam plan -detailed-exitcode', project, env);
  expect(succeed('loam output -raw a', project, env)).toBe('1');
  return installed;
}

describe.each(nodes)('on %s', (name, nodeFolder) => {
  test('the tarball gives a working loam', async (context) => {
    requires(context, join(nodeFolder, isWindows ? 'node.exe' : 'node'));
    const installed = installAndUse(tarball, nodeFolder);
    const bytes = readdirSync(installed, { recursive: true }).reduce(
      (sum, path) => sum + statSync(join(installed, path)).size,
      0,
    );
    expect(bytes / 2 ** 20).toBeLessThan(MOST_MEGABYTES);

    const loam = [join(nodeFolder, 'node'), join(installed, 'bin', 'loam.js')];
    const client = await lspClient(loam, scratch(), environment(nodeFolder));
    context.onTestFinished(() => void client.child.kill());
    const found = await client.set('main.tf', 'output "a" { value = var.a }\n');
    expect(found).toMatchObject([{ code: 'reference-to-undeclared-object' }]);
    expect(await client.end()).toBe(0);
  });

  if (isThorough || name === 'this Node')
    test('a git URL gives a working loam', () => {
      installAndUse(`git+${pathToFileURL(source)}`, nodeFolder);
    });
});

if (isThorough)
  test('a git URL replaces an installed loam, and leaves none behind as a dependency of another package', () => {
    const [url, folder, prefix] = [`git+${pathToFileURL(source)}`, dirname(process.execPath), scratch(NEIGHBOURS)];
    installAndUse(tarball, folder, prefix);
    installAndUse(url, folder, prefix);

    const user = scratch({
      'package.json': JSON.stringify({ name: 'user', version: '1.0.0', dependencies: { 'loam-iac': url } }),
    });
    const [other, env] = [scratch(), environment(folder)];
    succeed(
      `npm pack && npm install -g --no-audit --no-fund --prefer-offline --prefix "${other}" ./user-1.0.0.tgz`,
      user,
      env,
    );
    expect(readdirSync(join(other, MODULES))).toEqual(['user']);
    expect(readdirSync(other, { recursive: true })).not.toContain(join('bin', 'loam'));
  }, 600_000);

test('the notice has the licence of each library that is shipped', () => {
  const notices = readFileSync(join(source, 'dist', 'NOTICES.txt'), 'utf8');
  const { devDependencies } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  const vendored = readdirSync(join(source, 'dist', 'vendor'));
  const shipped = Object.keys(devDependencies).filter((name) =>
    vendored.some((file) => file.startsWith(`${name.replace('@', '').replace('/', '-')}-`)),
  );
  expect(shipped.length).toBeGreaterThan(10);
  for (const name of [...shipped, 'fs-native-extensions'])
    expect(notices).toContain(`\n${name} ${devDependencies[name]}\nLicence: `);
});

test("openpgp is its makers' own file, with both licences that it asks for", () => {
  const name = readdirSync(join(source, 'dist', 'vendor')).find((file) => file.startsWith('openpgp-'));
  const original = readFileSync(join(ROOT, 'node_modules/openpgp/dist/node/openpgp.min.cjs'));
  expect(readFileSync(join(source, 'dist', 'vendor', name)).equals(original)).toBe(true);
  const notices = readFileSync(join(source, 'dist', 'NOTICES.txt'), 'utf8');
  expect(notices).toContain(`replace dist/vendor/${name}`);
  expect(notices).toMatch(/GNU LESSER GENERAL PUBLIC LICENSE\s+Version 3[^]+GNU GENERAL PUBLIC LICENSE\s+Version 3/);
});

test("the library's example runs and type-checks against the installed package", async () => {
  const misuse = "import { open } from 'loam-iac';\nawait open('.').plan({ mode: 'everything' });\n";
  const project = scratch({ 'package.json': '{}', 'misuse.mts': misuse });
  const env = environment(dirname(process.execPath));
  succeed(`npm install --no-audit --no-fund --prefer-offline "${tarball}"`, project, env);
  await followPage(expect, 'library', project, env);
  expect(succeed(`node -p "typeof require('loam-iac').open"`, project, env).trim()).toBe('function');

  const check = `node "${join(ROOT, 'node_modules/typescript/bin/tsc')}" --noEmit --strict --checkJs --allowJs --module nodenext --target es2022`;
  succeed(`${check} deploy.mjs`, project, env);
  expect(shell(`${check} misuse.mts`, project, env).stdout).toContain('"everything"');
});

if (isThorough)
  test('pre-commit installs the hooks by itself', () => {
    const rev = succeed('git rev-parse HEAD', source).trim();
    const config = filesOf('ci')
      ['.pre-commit-config.yaml'].replace(/repo: .*/, `repo: ${source}`)
      .replace('COMMIT', rev);
    const project = scratch({
      '.pre-commit-config.yaml': `default_language_version: { node: system }\n${config}`,
      'main.tf': 'output "a" { value = 1 }\n',
    });
    commitAll(project);
    const printed = succeed('pre-commit run --all-files', project, {
      ...environment(dirname(process.execPath)),
      PRE_COMMIT_HOME: scratch(),
    });
    expect(printed.match(/Passed/g)).toHaveLength(3);
  });
