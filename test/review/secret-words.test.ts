// A secret may be a common word, which then occurs in values that have nothing to do with it.
import { expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { startMoto } from '../support/servers.mjs';
import { workspace } from './workspace.ts';

const SOURCES = {
  terraform_data: 'resource "terraform_data" "source" { input = var.stage }',
  'a provider that copies it': `data "external" "source" {
    program = ["cat"]
    query   = { stage = var.stage }
  }`,
};

async function applied(context, text) {
  requires(context, 'providers');
  const folder = workspace(context.onTestFinished, {
    'providers.tf': 'provider "null" {}',
    'terraform.tfvars': 'stage = "production"',
    'main.tf': `variable "stage" { sensitive = true }\n${text}`,
  });
  await folder.loam('init');
  await folder.loam('apply', '-auto-approve');
  return folder;
}

async function views(folder, ...flags) {
  const plan = await folder.loam('plan', '-out=saved', ...flags);
  return [plan, await folder.loam('show', 'saved'), await folder.loam('show', '-format=markdown', 'saved')];
}

const policy = (action) => `resource "null_resource" "policy" {
  triggers = { text = jsonencode({ Action = "${action}", Resource = "production-logs" }) }
}`;

test.for(Object.keys(SOURCES))(
  'a plan shows new values that share a word with a secret in %s',
  async (name, context) => {
    const folder = await applied(context, SOURCES[name]);
    folder.write({ 'more.tf': `${policy('read')}\noutput "stage" { value = nonsensitive(var.stage) }` });
    for (const text of await views(folder)) {
      expect(text).toContain('Resource = "production-logs"');
      expect(text).toContain('stage = "production"');
    }
    await folder.loam('apply', 'saved');
    folder.write({ 'more.tf': policy('*') });
    for (const text of await views(folder)) {
      expect(text).toMatch(/Action += "read" -> "\*"/);
      expect(text).toContain('stage = (sensitive value) -> null');
    }
  },
);

test('an unchanged object passes on a shared word in plain sight, and a secret hidden', async (context) => {
  const folder = await applied(
    context,
    `${SOURCES.terraform_data}
    resource "random_pet" "plain" { prefix = "production-logs" }
    resource "null_resource" "both" { triggers = { plain = "production-db", secret = terraform_data.source.output } }`,
  );
  folder.write({
    'more.tf': `resource "null_resource" "user" {
        triggers = merge(null_resource.both.triggers, { id = random_pet.plain.id })
      }`,
  });
  for (const text of await views(folder)) {
    expect(text).toMatch(/"id" += "production-logs-/);
    expect(text).toMatch(/"plain" += "production-db"/);
    expect(text).toMatch(/"secret" += \(sensitive value\)/);
  }
});

test('an old value is hidden when the new one no longer has the secret', async (context) => {
  const user = (text) => `resource "null_resource" "user" { triggers = { url = "pg://${text}@db" } }`;
  const folder = await applied(context, SOURCES.terraform_data);
  folder.write({ 'more.tf': user('${terraform_data.source.output}') });
  await folder.loam('apply', '-auto-approve');
  folder.write({ 'more.tf': user('nobody') });
  for (const text of await views(folder)) {
    expect(text).toContain('null_resource.user');
    expect(text).not.toContain('production');
  }
});

test('a secret that a provider gives back is hidden, with what is made from it', async (context) => {
  const folder = await applied(
    context,
    `${SOURCES.terraform_data}
    resource "local_file" "written" {
      filename = "written.txt"
      content  = terraform_data.source.output
    }
    resource "random_pet" "named" { prefix = terraform_data.source.output }`,
  );
  folder.write({
    'more.tf': `data "local_file" "read" { filename = "written.txt" }
      resource "null_resource" "user" {
        triggers = { read = upper(data.local_file.read.content), id = random_pet.named.id, plain = "ordinary" }
      }`,
  });
  for (const flags of [[], ['-target=null_resource.user']]) {
    for (const text of await views(folder, ...flags)) {
      const [block] = text.match(/resource "null_resource" "user" \{[^}]*/);
      expect(block).toContain('"ordinary"');
      expect(block).not.toMatch(/production/i);
    }
  }
});

test('a secret that is no common word is hidden even where no mark leads to it', async (context) => {
  const folder = await applied(context, 'resource "terraform_data" "source" { input = sensitive("tr0ub4dor") }');
  folder.write({
    'written.txt': 'key=tr0ub4dor',
    'more.tf': 'resource "null_resource" "user" { triggers = { read = file("written.txt") } }',
  });
  for (const text of await views(folder)) expect(text).toContain('"read" = (sensitive value)');
});

test("a remote state's secret is hidden in an object's id after Terraform has applied", async (context) => {
  requires(context, 'terraform');
  const folder = await applied(context, 'provider "random" {}');
  folder.write({
    'other/main.tf': 'output "stage" {\n value = "production"\n sensitive = true\n}',
    'remote.tf': `data "terraform_remote_state" "other" {
        backend = "local"
        config  = { path = "other/terraform.tfstate" }
      }
      resource "random_pet" "named" { prefix = data.terraform_remote_state.other.outputs.stage }`,
  });
  await folder.loam('-chdir=other', 'apply', '-auto-approve');
  await folder.terraform('apply', '-auto-approve');
  folder.write({ 'more.tf': 'resource "null_resource" "user" { triggers = { name = random_pet.named.id } }' });
  for (const text of await views(folder)) {
    expect(text).toContain('"name" = (sensitive value)');
    expect(text).not.toContain('production');
  }
});

test('a key that for_each gives in plain sight is shown, until no for_each explains it', async (context) => {
  const stages = (keys, size) => `resource "null_resource" "stage" {
    for_each = toset(${keys})
    triggers = { size = ${size} }
  }`;
  const folder = await applied(context, SOURCES.terraform_data);
  folder.write({ 'more.tf': stages('["production", "staging"]', 1) });
  await folder.loam('apply', '-auto-approve');
  folder.write({ 'more.tf': stages('["production", "staging"]', 2) });
  for (const text of await views(folder)) expect(text).toContain('null_resource.stage["production"]');
  for (const more of [stages('[terraform_data.source.output]', 2), stages('["staging"]', 1), '']) {
    folder.write({ 'more.tf': more });
    const text = await folder.loam('plan');
    expect(text).toContain('null_resource.stage[(sensitive value)]');
    expect(text).not.toContain('production');
  }
});

test('a later round of -converge shows a shared word, and hides what is made from the secret', async (context) => {
  const folder = await applied(context, `${SOURCES.terraform_data}\nprovider "random" {}`);
  folder.write({
    'more.tf': `resource "random_pet" "plain" { prefix = "production-logs" }
      resource "null_resource" "both" {
        triggers = { plain = "production", loud = "production-\${upper(terraform_data.source.output)}" }
      }
      resource "null_resource" "late" {
        count    = min(1, length(random_pet.plain.id))
        triggers = { bucket = random_pet.plain.id, copy = null_resource.both.triggers.loud }
      }`,
  });
  const text = await folder.loam('apply', '-converge', '-auto-approve');
  expect(text).toContain('Planning again');
  expect(text).toMatch(/"bucket" += "production-logs-/);
  expect(text).toMatch(/"copy" += \(sensitive value\)/);
});

test('a secret that has the region and the account leaves ARNs readable, but for a secret name', async (context) => {
  requires(context, 'moto_server', 'providers');
  const moto = await startMoto();
  context.onTestFinished(moto.stop);
  const config = (name) => `provider "aws" {
      region = "us-east-1"
      endpoints {
        sns = "${moto.url}"
        sts = "${moto.url}"
      }
    }
    resource "terraform_data" "source" {
      input = sensitive({ region = "us-east-1", account = "123456789012", name = "${name}" })
    }
    resource "aws_sns_topic" "plain" { name = "alerts" }
    resource "aws_sns_topic" "secret" { name = terraform_data.source.output.name }`;
  const folder = workspace(context.onTestFinished, { 'main.tf': config('Winter-2026') });
  await folder.loam('init');
  await folder.loam('apply', '-auto-approve');
  folder.write({
    'main.tf': config('Spring-2027'),
    'more.tf': 'resource "terraform_data" "policy" { input = jsonencode({ Resource = aws_sns_topic.plain.arn }) }',
  });
  const text = await folder.loam('plan');
  expect(text).toContain('Resource = "arn:aws:sns:us-east-1:123456789012:alerts"');
  expect(text).toContain('aws_sns_topic.secret must be replaced');
  expect(text).not.toMatch(/Winter|Spring/);
});

test("a secret that equals an attribute's name hides no object, and that name does not explain it", async (context) => {
  const folder = await applied(context, 'provider "local" {}');
  folder.write({
    'terraform.tfvars': 'stage = "filename"',
    'stage.txt': 'filename',
    'more.tf': `${SOURCES.terraform_data}
      resource "local_file" "note" {
        count    = 1
        filename = "note.txt"
        content  = "ordinary"
      }
      data "local_file" "read" { filename = "stage.txt" }
      resource "null_resource" "user" { triggers = { read = data.local_file.read.content } }`,
  });
  const first = await folder.loam('apply', '-auto-approve');
  expect(first).toMatch(/content += "ordinary"/);
  expect(first).toMatch(/"read" = \(sensitive value\)/);
  expect(first).toMatch(/note\[0\]: Creation complete after \w+ \[id=\w+\]/);
  expect(await folder.loam('plan', '-replace=null_resource.user')).not.toContain('"filename"');
  expect(await folder.loam('state', 'show', 'local_file.note[0]')).toMatch(/content += "ordinary"/);
  for (const text of await views(folder, '-destroy')) {
    expect(text).toMatch(/content += "ordinary" -> null/);
    expect(text).not.toContain('"filename"');
  }
});

test("a module's key stays in plain sight when an object inside goes, until the module's instance goes", async (context) => {
  const stages = (keys) => `module "stage" {\n source = "./stage"\n for_each = toset(${keys})\n}`;
  const kept = (count) => `resource "null_resource" "kept" { count = ${count} }`;
  const folder = await applied(context, SOURCES.terraform_data);
  folder.write({
    'more.tf': stages('["production", "staging"]'),
    'stage/main.tf': `${kept(2)}\nresource "null_resource" "gone" {}`,
  });
  await folder.loam('init');
  await folder.loam('apply', '-auto-approve');
  folder.write({ 'stage/main.tf': kept(1) });
  for (const text of await views(folder)) {
    expect(text).toContain('module.stage["production"].null_resource.kept[1]');
    expect(text).toContain('module.stage["production"].null_resource.gone');
  }
  for (const keys of ['["staging"]', '[terraform_data.source.output]']) {
    folder.write({ 'more.tf': stages(keys) });
    const text = await folder.loam('plan');
    expect(text).toContain('module.stage[(sensitive value)].null_resource.gone');
    expect(text).not.toContain('production');
  }
});
