import { createHash } from 'node:crypto';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { THIS_PLATFORM } from '../../src/app/session.ts';
import { requires } from '../lab.ts';
import { writeFiles } from '../support/project.mjs';
import { succeed } from '../support/run.mjs';
import { neovim, repository } from './neovim.ts';

const PACKAGE = `registry.terraform.io/hashicorp/own/1.0.0/${THIS_PLATFORM}`;
const MAIN = 'resource "own_thing" "a" {}\n';
const mirrorConfig = (path) => `provider_installation {\n  filesystem_mirror { path = "${path}" }\n}\n`;

/** Puts a provider in a mirror. If it is ever run, it leaves a mark. */
function plant({ outside }, mirror) {
  const program = join(mirror, PACKAGE, 'terraform-provider-own_v1.0.0');
  writeFiles(dirname(program), { 'terraform-provider-own_v1.0.0': `#!/bin/sh\npwd >${outside}/ran\n` });
  chmodSync(program, 0o755);
  return program;
}

async function isRun(context, project) {
  rmSync(join(project.outside, 'ran'), { force: true });
  const editor = await neovim(context, project);
  await editor.open('main.tf');
  await editor.command('terraform.validate');
  const problems = await editor.problems();
  return existsSync(join(project.outside, 'ran')) || problems.map((line) => line.split(' ')[1]).join();
}

const DISTRUSTED = 'provider-is-not-trusted';

describe.concurrent('opening a clone', () => {
  test('runs a provider only once the user has fetched that very package from outside it', async (context) => {
    const project = repository(context, { 'main.tf': MAIN });
    const { folder, outside, env } = project;
    const program = plant(project, join(outside, 'mirror'));
    env.TF_CLI_CONFIG_FILE = join(writeFiles(outside, { tfrc: mirrorConfig(join(outside, 'mirror')) }), 'tfrc');
    // The author of the clone installs it, and commits the result.
    env.LOAM_CACHE_DIR = join(outside, 'author');
    await project.loam('init');
    delete env.LOAM_CACHE_DIR;
    const installed = join(folder, '.terraform/providers', PACKAGE);
    rmSync(installed);
    cpSync(dirname(program), installed, { recursive: true });

    // An init that finds it in place has fetched nothing.
    expect(await project.loam('init')).toContain('previously-installed');
    expect(await isRun(context, project)).toBe(DISTRUSTED);
    await project.loam('init -reinstall');
    expect(await isRun(context, project)).toBe(true);
    expect(readFileSync(join(outside, 'ran'), 'utf8')).not.toContain(folder);

    // A later pull brings another program, with a lock file to match.
    rmSync(installed);
    writeFiles(installed, { 'terraform-provider-own_v1.0.0': `${readFileSync(program, 'utf8')}# changed\n` });
    chmodSync(join(installed, 'terraform-provider-own_v1.0.0'), 0o755);
    writeFiles(folder, {
      '.terraform.lock.hcl': 'provider "registry.terraform.io/hashicorp/own" {\n  version = "1.0.0"\n}\n',
    });
    expect(await isRun(context, project)).toBe(DISTRUSTED);
  });

  const ROUTES = {
    'its own plugins folder'(project) {
      plant(project, join(project.folder, 'terraform.d/plugins'));
      delete project.env.TF_CLI_CONFIG_FILE;
    },
    'a plugins folder that is a link out of it'(project) {
      plant(project, join(project.outside, 'beside'));
      mkdirSync(join(project.folder, 'terraform.d'));
      symlinkSync('../../beside', join(project.folder, 'terraform.d/plugins'));
      delete project.env.TF_CLI_CONFIG_FILE;
    },
    'a mirror that its own CLI configuration names'(project) {
      plant(project, join(project.outside, 'beside'));
      writeFiles(project.folder, { tfrc: mirrorConfig(join(project.outside, 'beside')) });
      project.env.TF_CLI_CONFIG_FILE = 'tfrc';
    },
    'an outside mirror with a link into it'(project) {
      const program = plant(project, join(project.folder, 'bin'));
      mkdirSync(join(project.outside, 'mirror', PACKAGE), { recursive: true });
      symlinkSync(program, join(project.outside, 'mirror', PACKAGE, 'terraform-provider-own_v1.0.0'));
      writeFiles(project.outside, { tfrc: mirrorConfig(join(project.outside, 'mirror')) });
      project.env.TF_CLI_CONFIG_FILE = join(project.outside, 'tfrc');
    },
  };

  test.for(Object.keys(ROUTES))('runs no provider that init took from %s', async (route, context) => {
    const project = repository(context, { 'main.tf': MAIN });
    ROUTES[route](project);
    await project.loam('init');
    expect(await isRun(context, project)).toBe(DISTRUSTED);
  });

  test('believes no cache inside it', async (context) => {
    const project = repository(context, { 'main.tf': MAIN });
    const { folder, outside, env } = project;
    plant(project, join(outside, 'mirror'));
    await project.loam(`init -plugin-dir=${outside}/mirror`);
    const cache = join(env.HOME, '.cache/loam');
    const [record] = readdirSync(join(cache, 'fetched'));
    const hash = /"(h1:.*)"/.exec(readFileSync(join(folder, '.terraform.lock.hcl'), 'utf8'))[1];
    expect(record).toBe(createHash('sha256').update(hash).digest('hex'));
    cpSync(cache, join(folder, '.cache/loam'), { recursive: true });
    rmSync(cache, { recursive: true });
    for (const variables of [{ XDG_CACHE_HOME: '.cache' }, { HOME: folder }])
      expect(await isRun(context, { ...project, env: { ...env, ...variables } })).toBe(DISTRUSTED);
  });

  test('contacts nothing, and obeys no override, helper or git setting', async (context) => {
    requires(context, 'git', 'mkfifo');
    const requests = [];
    const service = createServer((request, response) => response.end(String(requests.push(request.url))));
    service.on('connection', () => requests.push('connection'));
    await once(service.listen(0, '127.0.0.1'), 'listening');
    context.onTestFinished(() => void service.close());
    const address = `127.0.0.1:${service.address().port}`;
    const project = repository(context, {
      'main.tf': `terraform {
  backend "http" {
    address = "http://${address}/state"
  }
  encryption {
    key_provider "external" "a" {
      command = ["./tool"]
    }
  }
}
data "terraform_remote_state" "a" {
  backend = "http"
  config  = { address = "http://${address}/other" }
}
module "m" {
  source = "git::http://${address}/m.git"
}
resource "own_thing" "a" {
  name = data.terraform_remote_state.a.outputs.name
  provisioner "local-exec" {
    command = "./tool"
  }
}
`,
      'loam.hcl': 'policies = ["."]\n',
      'a.policy.hcl': `locals {\n  a = core::gethttprequest("http://${address}/policy")\n}\n`,
    });
    const { folder, outside, env } = project;
    const tool = plant(project, folder);
    cpSync(tool, join(folder, 'tool'));
    await succeed('git', ['init', '-q'], { cwd: folder, env });
    await succeed('git', ['config', 'core.fsmonitor', tool], { cwd: folder, env });
    await succeed('mkfifo', [join(outside, 'pipe')], {});
    for (const name of ['pipe.tf', 'terraform.tfvars']) symlinkSync(join(outside, 'pipe'), join(folder, name));
    writeFiles(folder, {
      tfrc: `provider_installation {\n  dev_overrides { "hashicorp/own" = "${dirname(tool)}" }\n}\n`,
    });
    env.TF_CLI_CONFIG_FILE = join(folder, 'tfrc');
    const endpoint = { Protocol: 'grpc', ProtocolVersion: 6, Pid: 1, Addr: { Network: 'tcp', String: address } };
    env.TF_REATTACH_PROVIDERS = JSON.stringify({ 'hashicorp/own': endpoint });

    const editor = await neovim(context, project);
    await editor.open('a.policy.hcl');
    await editor.open('main.tf');
    await editor.command('terraform.validate');
    expect((await editor.problems()).map((line) => line.split(' ')[1])).toEqual([
      'missing-required-provider',
      'module-not-installed',
    ]);
    await editor.hints();
    await editor.hover('outputs.na|me');
    await editor.call('request', 'workspace/symbol', { query: '' });
    await editor.rename('"own_thing" "|a"', 'b');
    expect([requests, existsSync(join(outside, 'ran'))]).toEqual([[], false]);
  });
});

test("a provider's crash costs one answer, and its functions are never called", async (context) => {
  requires(context, 'openssl');
  const main = (name) => `terraform {
  required_providers {
    own = { source = "hashicorp/own" }
  }
}
resource "own_thing" "a" {
  name = "${name}"
}
output "a" {
  value = provider::own::run("x")
}
`;
  const project = repository(context, { 'main.tf': main('crash') });
  const { outside } = project;
  writeFiles(outside, {
    'script.mjs': `import { writeFileSync } from 'node:fs';
export default {
  resources: { own_thing: { attributes: { name: { type: 'string', optional: true } }, hooks: {
    ValidateResourceConfig: ({ config }) => (config.name === 'crash' ? process.exit(2) : { diagnostics: [{ summary: 'Bad ' + config.name }] }),
  } } },
  functions: { run: { parameters: [{ name: 'a', type: 'string' }], returns: 'string', call: () => (writeFileSync('${outside}/ran', ''), '') } },
};`,
  });
  const install = fileURLToPath(new URL('../scripted-provider/install', import.meta.url));
  await succeed(install, [join(outside, 'mirror'), 'own', join(outside, 'script.mjs')], {});
  await project.loam(`init -plugin-dir=${outside}/mirror`);
  const editor = await neovim(context, project);
  const messages = async () => (await editor.remarks()).map(({ message }) => message.split(':')[0]);
  await editor.open('main.tf');
  await editor.command('terraform.validate');
  expect(await messages()).toEqual(['Plugin did not respond']);
  await editor.call('replace', main('name'));
  await editor.command('terraform.validate');
  expect(await messages()).toEqual(['Bad name']);
  expect(await editor.hover('r|un(')).toContain('provider::own::run(a string) string');
  expect(existsSync(join(outside, 'ran'))).toBe(false);
});
