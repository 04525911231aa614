// From the executable, through the release workflow's last step, to the action that installs it.
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { lspClient } from '../support/lsp-client.ts';
import { writeFiles } from '../support/project.mjs';
import { run, succeed } from '../support/run.mjs';
import { startMoto } from '../support/servers.mjs';
import { readYaml, REPOSITORY, runAction, startGitHub, TOKEN } from './github.mjs';
import { commitAll, ROOT, scratch, succeed as shell } from './scratch.ts';

const { version, devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const SECRET = `of-the-build-${process.pid}`;
const tool = (...args) =>
  succeed(process.execPath, ['--import', 'tsx', ...args], { cwd: ROOT, env: { ...process.env, SECRET } });

// A Node with its code in a shared library, such as conda's, cannot be the executable's base.
describe.skipIf(process.config.variables.node_shared && !process.env.CI)('the executable', () => {
  let folder, loam, github;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'loam-release-'));
    loam = join(folder, 'alone', 'loam');
    await tool('tools/executable/build.ts', loam, '--snapshot');
    github = await startGitHub(folder);
  });
  afterAll(() => {
    github?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  test('alone and with no PATH, it applies with a real provider and an S3 backend', async (context) => {
    requires(context, 'providers', 'moto_server');
    const aws = await startMoto();
    context.onTestFinished(() => aws.stop());
    await fetch(`${aws.url}/states`, { method: 'PUT' });
    const cwd = scratch({
      'main.tf': `terraform {
          backend "s3" {
            bucket         = "states"
            key            = "a.tfstate"
            use_lockfile   = true
            use_path_style = true
          }
        }
        resource "random_pet" "a" { prefix = yamldecode("a: alone").a }`,
    });
    const { TF_CLI_CONFIG_FILE, AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION, AWS_EC2_METADATA_DISABLED } =
      process.env;
    const account = {
      AWS_ACCESS_KEY_ID,
      AWS_SECRET_ACCESS_KEY,
      AWS_REGION,
      AWS_EC2_METADATA_DISABLED,
      AWS_ENDPOINT_URL: aws.url,
    };
    const options = { cwd, env: { ...account, TF_CLI_CONFIG_FILE, PATH: '', HOME: scratch() } };
    for (const words of ['init', 'apply -auto-approve', 'plan -detailed-exitcode'])
      await succeed(loam, words.split(' '), options);
    expect(await succeed(loam, ['state', 'pull'], options)).toContain('"id": "alone-');
    expect(readdirSync(cwd)).not.toContain('terraform.tfstate');
  });

  test('it keeps no variable, path, time or random state of its build', async () => {
    const bytes = readFileSync(loam);
    expect([SECRET, ROOT.slice(0, -1) + '/dist'].filter((text) => bytes.includes(text))).toEqual([]);
    const cwd = scratch({
      'main.tf': `variable "v" {}
        output "seen" { value = [var.v, path.cwd, pathexpand("~"), timestamp(), uuid()] }`,
    });
    const seen = async (TF_VAR_v) => {
      const [options, start] = [{ cwd, env: { TF_VAR_v, HOME: cwd } }, Date.now()];
      await succeed(loam, ['apply', '-auto-approve'], options);
      const [value, here, home, time, id] = JSON.parse(await succeed(loam, ['output', '-json', 'seen'], options));
      expect([value, here, home]).toEqual([TF_VAR_v, cwd, cwd]);
      expect(Date.parse(time)).toBeGreaterThan(start - 1000);
      return id;
    };
    expect(await seen('first')).not.toBe(await seen('second'));
  });

  test('it locks without a temporary folder, shuts out a second run, and leaves no file', async () => {
    const cwd = scratch({
      'main.tf': `resource "terraform_data" "a" {
          provisioner "local-exec" { command = "! '${loam}' plan 2>second.log" }
        }`,
    });
    const home = scratch();
    await succeed(loam, ['apply', '-auto-approve'], { cwd, env: { HOME: home, TMPDIR: join(cwd, 'missing') } });
    expect(readFileSync(join(cwd, 'second.log'), 'utf8')).toContain('Error acquiring the state lock');
    expect(readdirSync(home).filter((name) => name.startsWith('.loam-'))).toEqual([]);
  });

  test("as this Node builds it, it applies under another program's NODE_OPTIONS", async () => {
    const usual = join(folder, 'usual', 'loam');
    await tool('tools/executable/build.ts', usual);
    const cwd = scratch({ 'main.tf': 'output "a" { value = yamldecode("a: read").a }' });
    // CDK for Terraform sets this, and so do many pipelines.
    const options = { cwd, env: { HOME: cwd, NODE_OPTIONS: '--max-old-space-size=4096' } };
    await succeed(usual, ['apply', '-auto-approve'], options);
    expect(await succeed(usual, ['output', '-raw', 'a'], options)).toBe('read');
  });

  test("it serves an editor, and runs itself for that one's init", async (context) => {
    requires(context, 'providers');
    const text = 'resource "random_pet" "a" { lenght = 1 }\n';
    const cwd = scratch({ 'main.tf': text });
    const client = await lspClient([loam], cwd, {
      TF_CLI_CONFIG_FILE: process.env.TF_CLI_CONFIG_FILE,
      HOME: scratch(),
    });
    context.onTestFinished(() => void client.child.kill());
    for (const name of ['init', 'validate']) {
      const command = { command: `terraform-ls.terraform.${name}`, arguments: [`uri=${client.uriOf('')}`] };
      await client.connection.sendRequest('workspace/executeCommand', command);
    }
    expect(await client.set('main.tf', text)).toMatchObject([{ code: 'unsupported-argument' }]);
    expect(await client.end()).toBe(0);
  });

  let drafted;
  const draft = () =>
    (drafted ??= (async () => {
      const assets = join(folder, 'checkout', 'assets');
      await tool('tools/release.ts', loam, assets);
      cpSync(join(ROOT, 'package.json'), join(assets, '..', 'package.json'));
      writeFileSync(join(assets, `loam-iac-${version}.tgz`), 'packed by the step before');
      writeFiles(folder, { 'gh/config.yml': `http_unix_socket: ${github.socket}\n` });
      const env = {
        PATH: process.env.PATH,
        GH_CONFIG_DIR: join(folder, 'gh'),
        GH_TOKEN: TOKEN,
        GITHUB_REPOSITORY: REPOSITORY,
        CI: '1',
        HOME: folder,
      };
      const step = readYaml('.github/workflows/release.yml').jobs.draft.steps.at(-1).run;
      const release = (tag) => run('bash', ['-ec', step], { cwd: assets, env: { ...env, GITHUB_REF_NAME: tag } });
      expect((await release('v99.0.0')).stdout).toContain(`package.json says ${version}`);
      expect(await release(`v${version}`)).toMatchObject({ code: 0 });
      return assets;
    })());

  test('a release is a draft, with checksums and the list of what is bundled', async (context) => {
    requires(context, 'gh', 'jq');
    const assets = await draft();
    expect(github.releases).toMatchObject([{ draft: true, tag_name: `v${version}` }]);
    expect([...github.assets.keys()].sort()).toEqual(readdirSync(assets).sort());
    expect(shell('sha256sum -c *SHA256SUMS', assets).match(/: OK/g)).toHaveLength(3);
    const { components } = JSON.parse([...github.assets].find(([name]) => name.endsWith('.cdx.json'))[1]);
    expect(components.map(({ purl }) => purl)).toEqual(
      expect.arrayContaining([
        `pkg:npm/openpgp@${devDependencies.openpgp}`,
        `pkg:npm/%40aws-sdk/client-s3@${devDependencies['@aws-sdk/client-s3']}`,
      ]),
    );
    expect(components[0]).toMatchObject({ name: 'node', version: process.versions.node });
  });

  function pullRequest() {
    const root = (name) => `terraform {\n  backend "local" {}\n}\nresource "terraform_data" "${name}" {}\n`;
    const cwd = scratch({ 'a/main.tf': root('touched'), 'b/main.tf': root('untouched'), '.gitignore': '.terraform\n' });
    commitAll(cwd);
    const head = { sha: 'f'.repeat(40), repo: { full_name: 'acme/infrastructure' } };
    const event = { pull_request: { number: 7, base: { sha: shell('git rev-parse HEAD', cwd).trim() }, head } };
    const change = (text) => writeFiles(cwd, { 'a/more.tf': text });
    return { cwd, event, change, act: (inputs) => runAction(github, { cwd, temp: scratch(), event, inputs }) };
  }

  test('the action plans what changed, and keeps one comment of its own up to date', async (context) => {
    requires(context, 'gh', 'jq', 'curl', 'unzip', 'shellcheck');
    shell('shellcheck action/*.sh', ROOT);
    await draft();
    const { change, act } = pullRequest();
    const planted = { body: '<!-- loam plan .  -->\nforged', user: { login: 'stranger', type: 'User' } };
    github.comments = Array.from({ length: 120 }, (_, id) => ({ ...planted, id }));
    const own = () => github.comments.filter(({ body }) => body !== planted.body).map(({ body }) => body);

    change('resource "terraform_data" "more" { input = sensitive("hunter2") }');
    const first = await act();
    expect(first, first.log).toMatchObject({ failed: false, outputs: { changes: 'true' } });
    expect(existsSync(first.outputs['plan-file'])).toBe(true);
    expect(own()).toEqual([expect.stringContaining('terraform_data.touched')]);
    expect(own()[0].startsWith('<!-- loam plan .  -->\n')).toBe(true);
    expect(own()[0] + first.summary + first.log).not.toMatch(/data\.untouched|hunter2/);

    change('not HCL');
    expect((await act()).failed).toBe(true);
    expect(own()).toEqual([expect.stringContaining('The plan failed')]);
    expect(github.comments).toHaveLength(121);
  });

  test("the action gets by with no change and a fork's token, and refuses a damaged download", async (context) => {
    requires(context, 'gh', 'jq', 'curl', 'unzip');
    await draft();
    const { event, act } = pullRequest();
    github.mayComment = false;
    event.pull_request.head.repo.full_name = 'stranger/fork';
    const fork = await act();
    expect(fork, fork.log).toMatchObject({ failed: false, outputs: { changes: 'false', 'plan-file': '' } });
    expect(fork.log).toContain('::warning::');

    const name = [...github.assets.keys()].find((each) => each.endsWith('.zip'));
    github.assets.set(name, github.assets.get(name).subarray(0, 1000));
    expect(await act({ plan: 'false' })).toMatchObject({
      failed: true,
      log: expect.stringContaining('does not match its checksum'),
    });
  });
});
