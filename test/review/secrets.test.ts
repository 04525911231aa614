// Plants a secret in each kind of source, passes it through generated expressions, and runs the commands that people read.
// With another secret, every byte of their output must be the same.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { LOAM, requires } from '../lab.ts';
import { scratchFolder, writeFiles } from '../support/project.mjs';
import { seeded } from '../support/random.mjs';
import { run } from '../support/run.mjs';
import { secretProject } from './secret-project.ts';
import { workspace } from './workspace.ts';

const SEEDS = Number(process.env.SECRET_SEEDS ?? 1);
/** One is too short to search for. Two worlds take them in opposite order, so that the same objects change in both. */
const SECRETS = ['Qx7', 'Wm4+/tr0ub4dor&3'];
const WORLDS = [SECRETS, SECRETS.toReversed()];

async function transcript(context, seed, secrets) {
  const project = secretProject(seeded(seed));
  const cwd = scratchFolder(context, project.sources);
  const shown = [];
  let env;
  const use = (secret) => {
    const pin = String(Buffer.from(secret).readUInt16BE());
    env = {
      ...process.env,
      // In colour, as people see it.
      NO_COLOR: '',
      TF_VAR_secret: secret,
      TF_VAR_passing: secret,
      TF_VAR_pin: pin,
      TF_VAR_id: `${secrets[0]}-id`,
    };
  };
  const loam = async (command, codes = [0], more = {}) => {
    const { code, stdout, stderr } = await run('sh', ['-c', `"$0" ${command}`, LOAM], {
      cwd,
      env: { ...env, ...more },
    });
    context.expect(codes, `${command}\n${stdout.slice(-3000)}${stderr}`).toContain(code);
    return stdout + stderr;
  };
  const see = async (command, ...rest) => shown.push([command, steady(await loam(command, ...rest), cwd)]);
  const review = async (flags) => {
    await see(`plan -parallelism=1 -out=saved ${flags}`, [0], { TF_LOG: 'trace' });
    for (const form of ['', '-summary', '-format=markdown', '-format=html']) await see(`show ${form} saved`);
    await see(`why '**' saved`);
  };

  use(secrets[0]);
  await loam('-chdir=other apply -auto-approve');
  await loam('init');
  await see('apply -auto-approve');
  writeFiles(cwd, project.users);
  await loam('init');
  await review('');
  const json = await loam('show -json saved');
  await see('apply saved');
  const state = readFileSync(join(cwd, 'terraform.tfstate'), 'utf8');
  await see('console <console.txt');
  await see('plan');
  for (const command of ['apply -auto-approve', 'apply -refresh-only -auto-approve']) await see(command);
  await see('plan -destroy -refresh=false');
  await see('plan -parallelism=1 -var fail=true -out=saved', [1]);
  for (const form of ['-format=markdown', '-format=html']) await see(`show ${form} saved`);

  use(secrets[1]);
  await loam('-chdir=other apply -auto-approve');
  await see('plan -refresh-only');
  await review('');
  await see('apply saved');
  await see('destroy -auto-approve');

  rmSync(join(cwd, 'import.tf'));
  await see('test -verbose -junit-xml=junit.xml', [1]);
  shown.push(['junit.xml', steady(readFileSync(join(cwd, 'junit.xml'), 'utf8'), cwd)]);
  return { shown, json, state };
}

/** Without what differs between two runs anyway: ids, times, the folder, and the order in which steps finish. */
function steady(text, folder) {
  return text
    .replaceAll(folder, 'FOLDER')
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, 'UUID')
    .replace(/\d{4}-\d\d-\d\d[T ][\d:.]+|after \d+s|time="[\d.]+"/g, 'TIME')
    .replace(/^.*(Still \w+ing\.\.\.|\d+ done, \d+ running).*\n/gm, '')
    .split('\n')
    .sort();
}

for (let seed = 0; seed < SEEDS; seed++) {
  test(`nothing that people read changes with a secret, seed ${seed}`, { timeout: 300_000 }, async (context) => {
    const [one, other] = await Promise.all(WORLDS.map((secrets) => transcript(context, seed, secrets)));
    one.shown.forEach(([command, lines], at) =>
      context.expect.soft(lines, `${at}: ${command}`).toEqual(other.shown[at][1]),
    );

    // Hiding everything would pass too, and so would a mark that reached the state or the JSON.
    const plans = one.shown.filter(([command]) => /^show( +| -format\S+ )saved/.test(command)).slice(0, 3);
    for (const [, lines] of plans) context.expect(lines.join()).toContain('an-ordinary-value');
    const { change } = JSON.parse(one.json).resource_changes.find(({ name }) => name === 'copy');
    context.expect([change.after.input, change.after_sensitive.input]).toEqual([WORLDS[0][0], undefined]);
    const [stored] = JSON.parse(one.state).resources.find(({ name }) => name === 'copy').instances;
    context.expect(stored.sensitive_attributes).toEqual([]);
    context.expect(one.state).not.toContain('hidden');
  });
}

test("a provider's message that quotes a secret is kept without it, and without the source", async (context) => {
  requires(context, 'providers');
  const folder = workspace(context.onTestFinished, {
    'terraform.tfvars': 'secret = "say \\"tr0ub4dor\\""\nshort = "Qx7"\nplain = "an-ordinary-value"',
    'main.tf': `variable "secret" { sensitive = true }
      variable "short" { sensitive = true }
      variable "plain" {}
      resource "tls_private_key" "a" { algorithm = var.secret }
      resource "tls_private_key" "b" { algorithm = "\${var.short} \${var.plain}" }
      resource "tls_private_key" "c" { algorithm = base64encode(upper(var.secret)) }
      resource "tls_private_key" "d" { algorithm = sensitive("in-the-source\${substr(var.plain, 0, 0)}") }
      resource "tls_private_key" "e" { algorithm = var.plain }`,
  });
  await folder.loam('init');
  const { stderr } = await folder.attempt(LOAM, ['plan', '-out=saved']);
  const secrets = ['tr0ub4dor', 'Qx7', Buffer.from('SAY "TR0UB4DOR"').toString('base64'), 'in-the-source'];
  for (const secret of secrets) expect(stderr).toContain(secret);
  for (const form of ['-no-color', '-summary', '-format=markdown', '-format=html']) {
    const shown = await folder.loam('show', form, 'saved');
    for (const secret of secrets) expect(shown).not.toContain(secret);
    if (form !== '-summary') expect(shown).toContain('an-ordinary-value');
  }
});

test("a later message that quotes part of the provider's own settings is kept without it", async (context) => {
  requires(context, 'providers');
  const server = createServer(({ headers }, response) =>
    response.writeHead(401).end(`Unknown token ${headers.authorization.split(' ')[1]}`),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.onTestFinished(() => void server.close());
  const folder = workspace(context.onTestFinished, {
    token: 'tr0ub4dor-token',
    'main.tf': `provider "restapi" {
        uri     = "http://127.0.0.1:${server.address().port}"
        headers = { Authorization = "Bearer \${sensitive(file("token"))}" }
      }
      data "restapi_object" "a" {
        path         = "/things"
        search_key   = "name"
        search_value = "a"
      }`,
  });
  await folder.loam('init');
  const { stderr } = await folder.attempt(LOAM, ['plan', '-out=saved']);
  expect(stderr).toContain('tr0ub4dor');
  const comment = await folder.loam('show', '-format=markdown', 'saved');
  expect(comment).toMatch(/Unknown\stoken\s\(sensitive\svalue\)/);
  expect(comment).not.toContain('tr0ub4dor');
});

test("a message that quotes a credential from the provider's environment is kept without it", async (context) => {
  requires(context, 'providers');
  const folder = workspace(context.onTestFinished, {
    'main.tf': `data "external" "a" {
        program = ["sh", "-c", "echo refused $CLOUD_API_KEY at $DATABASE_URL in $REGION >&2; exit 1"]
      }`,
  });
  await folder.loam('init');
  const env = { CLOUD_API_KEY: 'tr0ub4dor-key', DATABASE_URL: 'pg://app:tr0ub4dor-word@db', REGION: 'ordinary-west' };
  const { stderr } = await run(LOAM, ['plan', '-out=saved'], { cwd: folder.dir, env: { ...process.env, ...env } });
  expect(stderr).toContain('tr0ub4dor');
  const comment = await folder.loam('show', '-format=markdown', 'saved');
  expect(comment).toContain('ordinary-west');
  expect(comment).not.toContain('tr0ub4dor');
});

test('an ephemeral value does not reach a saved plan by way of a message', async (context) => {
  const folder = workspace(context.onTestFinished, {
    'main.tf': `variable "token" { ephemeral = true }
      locals { number = tonumber(var.token) }
      resource "terraform_data" "a" { input = ephemeralasnull(local.number) }`,
  });
  await folder.attempt(LOAM, ['plan', '-out=saved', '-var=token=tr0ub4dor']);
  const saved = gunzipSync(readFileSync(join(folder.dir, 'saved')).subarray('loam plan 1\n'.length)).toString();
  expect(saved).toContain('Invalid function argument');
  expect(saved).not.toContain('tr0ub4dor');
});

test("neither the page's unchanged values nor git's old text give a secret away", async (context) => {
  const config = (password, size) => `variable "token" {
      default   = "tr0ub4dor-token"
      sensitive = true
    }
    locals {
      password = sensitive("${password}")
    }
    resource "terraform_data" "db" { triggers_replace = local.password }
    resource "terraform_data" "web" {
      input            = ${size}
      triggers_replace = { marked = var.token, copy = "Bearer \${nonsensitive(var.token)}", plain = "an-ordinary-value" }
    }`;
  const folder = workspace(context.onTestFinished, { 'main.tf': config('tr0ub4dor-old', 1) });
  await folder.loam('apply', '-auto-approve');
  execFileSync(
    'sh',
    ['-c', 'git init -q && git add main.tf && git -c user.name=t -c user.email=t@example.com commit -qm Start'],
    { cwd: folder.dir },
  );
  folder.write({ 'main.tf': config('tr0ub4dor-new', 2) });
  await folder.loam('plan', '-out=saved');
  const page = await folder.loam('show', '-format=html', 'saved');
  const why = await folder.loam('why', '-since=HEAD', 'terraform_data.db', 'saved');
  expect(page).toContain('an-ordinary-value');
  expect(why).toMatch(/local\.password was edited since HEAD {2}main\.tf:6\n$/);
  expect(page + why).not.toContain('tr0ub4dor');
});
