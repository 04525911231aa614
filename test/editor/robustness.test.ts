import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LOAM } from '../lab.ts';
import { lspClient } from '../support/lsp-client.ts';
import { repository } from './neovim.ts';

const SAMPLES = {
  'main.tf': `terraform {
  required_providers {
    aws = { source = "hashicorp/aws", configuration_aliases = [aws.west] }
  }
  backend "local" {}
}
provider "aws" {
  alias = "east"
}
variable "site" {
  type    = object({ zones = optional(list(string), ["a"]) })
  default = {}
}
locals {
  names = { for at, zone in var.site.zones : "🌱\${zone}" => upper(zone) if at < 2 }
  text  = <<-EOT
    %{ for name in keys(local.names) }\${name}%{ endfor }
  EOT
}
resource "aws_instance" "web" {
  for_each = local.names
  provider = aws.east
  dynamic "disk" {
    for_each = module.m[*].out
    content {
      size = disk.value
    }
  }
  lifecycle {
    ignore_changes = [tags]
  }
}
module "m" {
  source = "./m"
  count  = 2
  in     = local.text
}
moved {
  from = module.old
  to   = module.m
}
`,
  'a.tftest.hcl':
    'variables {\n  site = {}\n}\nrun "a" {\n  module {\n    source = "./m"\n  }\n  expect_failures = [var.in]\n}\n',
  'a.auto.tfvars': 'site = {\n  zones = ["b"]\n}\n',
  'loam.hcl': 'lint = ["all"]\nresources "aws_*.*" {\n  protect = true\n}\n',
  'a.policy.hcl': 'resource_policy "*" "a" {\n  enforce {\n    condition = core::length(attrs.id) > 0\n  }\n}\n',
  'b.tf.json': '{"output": {"a": {"value": "${local.text}"}}, "module": {"n": {"source": "./m", "in": 1}}}',
};
const PIECES = [
  '',
  '"',
  '{',
  '}',
  '(',
  '[',
  '.',
  '${',
  '\n',
  '\r',
  '=',
  ',',
  ' ',
  '<<X\n',
  '/*',
  '🌱',
  '\0',
  'dynamic ',
  'var.',
  'module "',
];
const AT_POSITION = ['completion', 'hover', 'signatureHelp', 'definition', 'references', 'prepareRename', 'rename'];
const ON_FILE = [
  'inlayHint',
  'codeAction',
  'documentSymbol',
  'documentLink',
  'foldingRange',
  'semanticTokens/full',
  'formatting',
  'codeLens',
];
const REFUSED = -32803;

async function start(context, capabilities?) {
  const project = repository(context, {
    ...SAMPLES,
    'm/main.tf': 'variable "in" {}\noutput "out" {\n  value = var.in\n}\n',
  });
  const client = await lspClient([process.execPath, LOAM], project.folder, project.env, capabilities);
  context.onTestFinished(() => void client.child.kill());
  return client;
}

test('no edit makes a request fail, or a check report a bug', async (context) => {
  const client = await start(context, { experimental: { showReferencesCommandId: 'show' } });
  const paths = [...Array(5).fill('main.tf'), ...Object.keys(SAMPLES)];
  const edits = fc.tuple(
    fc.constantFrom(...paths),
    fc.noBias(fc.nat(999)),
    fc.constantFrom(0, 0, 1, 3, 12, 2000),
    fc.constantFrom(...PIECES),
  );
  const runs = Number(process.env.EDITOR_RUNS ?? 100);
  for (const [path, place, cut, piece] of fc.sample(edits, { seed: 1, numRuns: runs })) {
    const whole = SAMPLES[path];
    const at = Math.floor((whole.length * place) / 1000);
    const text = whole.slice(0, at) + piece + whole.slice(at + cut);
    const lines = text.slice(0, at + piece.length).split('\n');
    const position = { line: lines.length - 1, character: lines.at(-1).length };
    const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };
    const diagnostics = await client.set(path, text);
    const params = { position, range, newName: 'other', context: { diagnostics }, options: {} };
    const answers = await Promise.allSettled(
      [...AT_POSITION, ...ON_FILE].map((method) => client.ask(method, path, params)),
    );
    const faults = [
      ...answers.flatMap(({ reason }) =>
        reason && !(reason.code === REFUSED && /Cannot rename/.test(reason.message)) ? reason.message : [],
      ),
      ...diagnostics.filter(({ code }) => code === 'internal-error'),
      ...client.complaints.splice(0),
    ];
    expect.soft(faults, `${path} at ${JSON.stringify(text.slice(Math.max(0, at - 30), at + 30))}`).toEqual([]);
    void client.set(path, whole);
  }
  expect(await client.end()).toBe(0);
});

test('unknown requests and malformed messages leave the server running', async (context) => {
  const client = await start(context);
  const { connection, child } = client;
  await expect(connection.sendRequest('no/such', {})).rejects.toMatchObject({ code: -32601 });
  await expect(connection.sendRequest('textDocument/hover', {})).rejects.toMatchObject({ code: -32603 });
  await expect(connection.sendRequest('workspace/executeCommand', { command: 'a' })).rejects.toMatchObject({
    code: -32602,
  });
  await connection.sendNotification('textDocument/didOpen', { textDocument: { uri: 'file://%' } });
  await connection.sendNotification('textDocument/didChange', null);
  child.stdin.write('Content-Length: 5\r\n\r\n{"a":Content-Length: 4\r\n\r\nnull');
  expect(await connection.sendRequest('textDocument/documentSymbol', { textDocument: { uri: 'untitled:1' } })).toBe(
    null,
  );
  const deep = `locals {\n  a = ${'['.repeat(100_000)}\n}\n`;
  expect(await client.set('deep.tf', deep)).toHaveLength(1);
  expect(await client.ask('completion', 'deep.tf', { position: { line: 1, character: 90_000 } })).toHaveProperty(
    'items',
  );
  expect(await client.end()).toBe(0);
});

test("VS Code's extension gets its lenses and flags", async (context) => {
  const client = await start(context, {
    experimental: { showReferencesCommandId: 'show', refreshModuleCallsCommandId: 'calls' },
  });
  expect(client.capabilities.experimental).toMatchObject({
    referenceCountCodeLens: true,
    refreshModuleCalls: true,
    refreshModuleProviders: false,
  });
  expect(client.capabilities.executeCommandProvider.commands).toContain('terraform-ls.module.callers');
  const lenses = await client.ask('codeLens', 'm/main.tf');
  expect(lenses.map(({ command }) => command.title)).toEqual(['4 references', '1 reference']);
});

test('typing in the block of a secret does not show it', async (context) => {
  const flagged = (header) => `${header} {\n  @\n  sensitive = true\n}\n`;
  const later = 'variable "later" {\n  description = <<EOT\nText.\nEOT\n  default = 1\n}\n';
  const files = {
    'main.tf':
      'module "m" {\n  source = "./m"\n  key = file("key")\n}\nlocals {\n  all = [var.password, module.m.token, upper("open")]\n}\n',
    'password.tf': flagged('variable "password"') + later,
    'm/key.tf': flagged('variable "key"'),
    'm/token.tf': `${flagged('output "token"').replace('@', 'value = file("key")\n  @')}output "later" {\n  value = <<EOT\nText.\nEOT\n}\n`,
  };
  files['token.tf'] = files['m/token.tf'];
  const clean = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace('@', '')]));
  const project = repository(context, { ...clean, key: 'hunter1' }, { TF_VAR_password: 'hunter2' });
  const client = await lspClient([process.execPath, LOAM], project.folder, project.env);
  context.onTestFinished(() => void client.child.kill());
  const range = { start: { line: 0, character: 0 }, end: { line: 99, character: 0 } };
  const hints = async (path) => JSON.stringify(await client.ask('inlayHint', path, { range }));
  await client.set('main.tf', files['main.tf']);
  const typed = ['description = "', 'description = <<EOT', 'validation {', '/*', '}'];
  for (const path of ['password.tf', 'm/key.tf', 'm/token.tf', 'token.tf']) {
    const flags = ['sensitive = tru', 'sensitive =', 'sensitiv = true'];
    for (const text of [
      ...typed.map((one) => files[path].replace('@', one)),
      ...flags.map((one) => clean[path].replace('sensitive = true', one)),
    ]) {
      await client.set(path, text);
      expect((await hints(path)) + (await hints('main.tf')), text).not.toContain('hunter');
    }
    await client.set(path, clean[path]);
  }
  await client.set('half.tf', 'output "half" {\n  value = local.\n}\n');
  expect(await hints('main.tf')).toContain('[(sensitive value), (sensitive value), \\"OPEN\\"]');
});

test('a byte order mark that the editor sends is no error, and shifts nothing', async (context) => {
  const client = await start(context, { workspace: { workspaceEdit: { documentChanges: true } } });
  const text = '\ufefflocals { a = 1 }\noutput "a" { value = local.a }\n';
  expect(await client.set('m/marked.tf', text)).toEqual([]);
  const position = { line: 0, character: text.indexOf('a =') };
  const { documentChanges } = await client.ask('rename', 'm/marked.tf', { position, newName: 'b' });
  expect(documentChanges).toMatchObject([
    { textDocument: { version: 1 }, edits: [{ range: { start: position } }, {}] },
  ]);
});
