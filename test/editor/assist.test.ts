import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { writeFiles } from '../support/project.mjs';
import { neovim, repository } from './neovim.ts';

const PATIENT = { timeout: 8_000 };
const FILES = {
  'main.tf': `terraform {
  required_version = ">= 1.5"
  required_providers {
    tls = { source = "hashicorp/tls", version = "~> 4.0" }
  }
}
resource "tls_private_key" "main" {
  algorithm = "RSA"
}
module "net" {
  source = "./net"
  cidr   = "🌱" == "" ? null : var.site.cidr
}
output "first" {
  value = module.net.subnets[0]
}
`,
  'variables.tf':
    'variable "site" {\n  description = "Where ![it](http://x/y) is."\n  type = object({ cidr = string, zones = list(string) })\n}\n',
  'terraform.tfvars': 'site = { cidr = "10.0.0.0/16", zones = ["a", "b"] }\n',
  'net/main.tf': `variable "cidr" {
  description = "The range."
  type        = string
}
output "subnets" {
  description = "Two halves."
  value       = cidrsubnets(var.cidr, 1, 1)
}
`,
  'tests/net.tftest.hcl':
    'run "net" {\n  module {\n    source = "./net"\n  }\n  variables {\n    cidr = "10.1.0.0/16"\n  }\n}\n',
};

describe.concurrent('while typing', () => {
  test('completion, signatures and hovers work inside half-typed text', async (context) => {
    requires(context, 'providers');
    const project = repository(context, FILES);
    await project.loam('init');
    const editor = await neovim(context, project, { experimentalFeatures: { prefillRequiredFields: true } });
    const offered = async (marked, path = 'new.tf') => {
      await editor.open(path, `${marked.replace('|', '')}\n`);
      return editor.complete(marked);
    };
    await context.expect.poll(() => offered('resource "tls_pri|'), PATIENT).toEqual(['tls_private_key']);
    const { items } = await editor.at('tls_pri|', 'completion');
    expect(items[0].textEdit.newText).toBe('tls_private_key" "$1" {\n  algorithm = "$2"\n  $0\n}');

    const cases = [
      ['reso|', ['resource']],
      ['data "tls_c|" "a" {}', ['tls_certificate', 'tls_public_key']],
      [
        'resource "tls_private_key" "b" {\n  # 🌱\n  rsa_bits = 1\n  r|',
        ['algorithm', 'ecdsa_curve', 'for_each', 'provider', 'provisioner'],
      ],
      [
        'resource "tls_cert_request" "b" {\n  dynamic "subject" {\n    content {\n      common|\n\nlocals {}',
        ['common_name'],
      ],
      ['resource "tls_private_key" "b" {\n  lifecycle {\n    ignore_changes = [algo|', ['algorithm']],
      ['resource "terraform_data" "b" {\n  provisioner "local-exec" {\n    when = |', ['create', 'destroy']],
      ['module "b" {\n  source = "./net"\n  cid|', ['cidr']],
      ['module "b" {\n  source = "./n|', ['net']],
      ['terraform {\n  backend "s3" {\n    use_lock|', ['use_lockfile']],
      ['locals {\n  a = "🌱${var.|', ['var.site']],
      ['locals {\n  a = upper(var.site.|', ['cidr', 'zones']],
      ['locals {\n  a = [module.net.|', ['subnets']],
      ['locals {\n  a = tls_private_key.main.public_key_o|', ['public_key_openssh']],
      ['locals {\n  a = { b = { deep = 1 } }\n  c = local.a.b.|\n}', ['deep']],
      ['locals {\n  a = [for zone in var.site.zones : zon|', ['zone']],
      ['locals {\n  a = cidrsubnets|', ['cidrsubnets']],
      ['locals {\n  # var.|', []],
      ['resource "terraform_data" "b" {\n  for_each = { x = { size = 1 } }\n  input = each.value.|\n}', ['size']],
      ['site = {\n  zo|', ['zones'], 'other.tfvars'],
      ['run "a" {\n  variables {\n    si|', ['site'], 'a.tftest.hcl'],
      ['resource_policy "a" "b" {\n  enforcem|', ['enforcement_level'], 'a.policy.hcl'],
      ['resources "*" {\n  prot|', ['protect'], 'loam.hcl'],
    ];
    for (const [marked, labels, path] of cases)
      context.expect.soft(await offered(marked, path), marked).toEqual(labels);

    await editor.open('new.tf', 'locals {\n  a = upper(cidrsubnet("a,b", [1, 2], \n');
    const { signatures, activeParameter } = await editor.at('2], |', 'signatureHelp');
    expect([signatures[0].label, activeParameter]).toEqual([
      'cidrsubnet(prefix string, newbits number, netnum number) string',
      2,
    ]);
    await editor.open('main.tf');
    expect(await editor.hover('algo|rithm')).toMatch(/string, required\n\nName of the algorithm/);
    expect(await editor.hover('"tls_pri|vate_key"')).toContain('Creates a PEM');
    expect(await editor.hover('ci|dr   =')).toContain('The range.');
    expect(await editor.hover('var.si|te')).toContain('Where \\!\\[it\\](http://x/y) is.');
    expect(await editor.hover('net.sub|nets')).toMatch(/Two halves[^]*"10.0.128.0\/17"/);
  });

  test('names lead across modules and tests, and the rest of what terraform-ls answers', async (context) => {
    const editor = await neovim(context, repository(context, FILES));
    await editor.open('main.tf');
    expect(await editor.definition('null : var.si|te')).toEqual(['variables.tf:1']);
    expect(await editor.definition('net.sub|nets')).toEqual(['net/main.tf:5']);
    expect(await editor.definition('ci|dr   =')).toEqual(['net/main.tf:1']);
    expect(await editor.definition('"./n|et"')).toEqual(['net/main.tf:1']);
    expect(await editor.references('var.si|te')).toEqual(['main.tf:12', 'terraform.tfvars:1']);
    expect(await editor.references('ci|dr   =')).toEqual(['main.tf:12', 'net/main.tf:7', 'tests/net.tftest.hcl:6']);
    expect(await editor.at('module "n|et"', 'documentHighlight')).toHaveLength(2);

    const symbols = await editor.at('|terraform', 'documentSymbol');
    expect(symbols.map(({ name }) => name)).toEqual([
      'terraform',
      'resource "tls_private_key" "main"',
      'module "net"',
      'output "first"',
    ]);
    const found = await editor.call('request', 'workspace/symbol', { query: 'var cidr' });
    expect(found.map(({ name }) => name)).toEqual(['variable "cidr"']);
    expect((await editor.at('|terraform', 'documentLink')).map(({ target }) => target)).toContain(
      'https://registry.terraform.io/providers/hashicorp/tls/latest/docs/resources/private_key',
    );
    expect(await editor.at('|terraform', 'foldingRange')).toContainEqual({ startLine: 9, endLine: 11 });
    const { data } = await editor.at('|terraform', 'semanticTokens/full');
    const { tokenTypes } = editor.capabilities.semanticTokensProvider.legend;
    expect([data.slice(0, 3), tokenTypes[data[3]], data.slice(5, 8), tokenTypes[data[8]]]).toEqual([
      [0, 0, 9],
      'type',
      [1, 2, 16],
      'property',
    ]);

    expect((await editor.command('module.callers', 'net')).callers).toHaveLength(1);
    expect(await editor.command('module.calls')).toEqual({
      v: 0,
      module_calls: [{ name: 'net', source_addr: './net', source_type: 'local', dependent_modules: [] }],
    });
    expect(Object.values((await editor.command('module.providers')).provider_requirements)).toMatchObject([
      { display_name: 'hashicorp/tls', version_constraint: '~> 4.0' },
    ]);
    expect(await editor.command('module.terraform')).toMatchObject({ required_version: '>= 1.5' });

    await editor.call('replace', '# 🌱\nlocals {\na="🌱"\n  longer = 1\n}\n');
    await editor.call('format');
    expect(await editor.call('text')).toBe('# 🌱\nlocals {\n  a      = "🌱"\n  longer = 1\n}\n');
  });

  test('values and counts are shown', async (context) => {
    const main = `variable "zones" {
  default = ["a"]
}
variable "region" {}
variable "unset" {}
locals {
  names = { for zone in var.zones : zone => "🌱-\${var.region}\${zone}" }
  later = "\${var.unset}\${terraform_data.each["a"].id}"
}
resource "terraform_data" "each" {
  for_each = local.names
  input    = upper(each.key)
}
resource "terraform_data" "some" {
  count = length(var.unset)
}
`;
    const project = repository(
      context,
      { 'main.tf': main, 'terraform.tfvars': 'zones = ["a", "b"]\n' },
      { TF_VAR_region: 'eu' },
    );
    const editor = await neovim(context, project);
    await editor.open('main.tf');
    expect(await editor.hints()).toEqual([
      '1 = ["a", "b"]',
      '4 = "eu"',
      '7 = {"a" = "🌱-eua", "b" = "🌱-eub"}',
      '10 2 instances',
      '11 = {"a" = "🌱-eua", "b" = "🌱-eub"}',
      '12 = "A" | "B"',
    ]);
    expect(await editor.hover('up|per')).toMatch(/upper\(str string\)[^]*"A"[^]*"B"/);
    expect(await editor.hover('lat|er')).toContain('Not known before a plan');
    expect(await editor.hover('"so|me"')).toContain('not known before a plan');
    await editor.open('terraform.tfvars', 'zones = ["a", "b", "c"]\n');
    await editor.open('main.tf');
    expect(await editor.hover('"ea|ch" {')).toContain('3 instances');
  });

  test('no answer shows a secret, wherever it is asked for', async (context) => {
    requires(context, 'providers');
    const main = `variable "password" {
  sensitive = true
}
variable "keys" {
  sensitive = true
  type      = map(string)
}
variable "token" {
  ephemeral = true
}
variable "size" {
  sensitive = true
  type      = number
}
locals {
  url    = "db://admin:\${var.password}@host"
  mixed  = { open = "plain", shut = upper(var.token) }
  looped = [for key, value in var.keys : "\${key}=\${value}"]
  back   = module.m.echo
  number = tonumber(sensitive(file("\${path.module}/key.txt")))
  home   = [file("~/private"), file("link"), templatefile("nested.tftpl", {}), fileset("..", "home/*")]
}
module "m" {
  source = "./m"
  plain  = var.password
  secret = file("key.txt")
}
resource "terraform_data" "copy" {
  count = var.size
  input = var.keys
}
resource "tls_cert_request" "a" {
  private_key_pem = file("key.txt")
}
resource "tls_private_key" "a" {
  algorithm = sensitive(file("key.txt"))
}
output "declared" {
  value     = file("key.txt")
  sensitive = true
}
`;
    const child =
      'variable "plain" {}\nvariable "secret" {\n  sensitive = true\n}\noutput "echo" {\n  value = [var.plain, var.secret]\n}\n';
    const project = repository(
      context,
      {
        'main.tf': main,
        'm/main.tf': child,
        'key.txt': 'hunter1',
        'nested.tftpl': '${file("~/private")}',
        'terraform.tfvars': 'password = "hunter2"\nkeys = { hunter3 = "hunter4" }\nsize = 77\n',
        'wrong.tfvars': 'size = "hunter8"\nkeys = { hunter9 = [] }\n',
      },
      { TF_VAR_token: 'hunter5' },
    );
    writeFiles(project.env.HOME, { private: 'hunter6', hunter7: '' });
    symlinkSync(join(project.env.HOME, 'private'), join(project.folder, 'link'));
    await project.loam('init');
    const editor = await neovim(context, project);
    await editor.open('main.tf');
    await editor.command('terraform.validate');
    expect(await editor.hints()).toContain('17 = {"open" = "plain", "shut" = (ephemeral value)}');
    expect(await editor.hover('private_key_p|em')).toContain('(sensitive value)');

    const answers = [];
    for (const path of ['main.tf', 'm/main.tf', 'terraform.tfvars', 'wrong.tfvars']) {
      await editor.open(path);
      const lines = (await editor.call('text')).split('\n');
      for (const [line, text] of lines.entries()) {
        for (const { index, 0: word } of text.matchAll(/\w+|[.[{]/g)) {
          const position = { line, character: index + (word === '.' ? 1 : 0) };
          const answer = await editor.call('request', `textDocument/${word === '.' ? 'completion' : 'hover'}`, {
            position,
          });
          answers.push(answer?.contents?.value, ...(answer?.items ?? []).map(({ label }) => label));
        }
      }
      answers.push(...(await editor.hints()).map((hint) => hint.replace(/^\d+/, '')));
      answers.push(...(await editor.remarks()).map(({ message }) => message));
    }
    expect(answers.filter((answer) => answer?.includes('(sensitive value)')).length).toBeGreaterThan(20);
    expect(answers.filter((answer) => /hunter|77/i.test(answer))).toEqual([]);
  });
});
