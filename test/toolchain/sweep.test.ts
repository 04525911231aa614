import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { reasonToSkip, survey } from '../../tools/sweep/folders.mjs';
import { localize } from '../../tools/sweep/localize.mjs';
import { scratchFolder } from '../support/project.mjs';

const CALL = 'module "part" {\n  source = "./part"\n}\n';

test.for([
  ['resource "null_resource" "a" {}', undefined],
  ['resource "null_resource" "a" {\n  provisioner "local-exec" { command = "true" }\n}', 'runs a script'],
  ['data "external" "a" {}', 'runs a script'],
  ['check "a" {\n  data "http" "a" {}\n}', 'reaches outside'],
  ['provider "aws" {\n  endpoints {}\n}', 'reaches outside'],
  ['resource "local_file" "a" { filename = "/a" }', 'uses files outside its tree'],
  ['resource "vsphere_folder" "a" {}', 'needs another provider'],
  ['module "far" {\n  source = "owner/name/aws"\n}', 'needs another module'],
])('the sweep screens the modules of a folder: %j', ([part, reason], context) => {
  const folder = scratchFolder(context, { 'main.tf': CALL, 'part/main.tf': part });
  context.expect(reasonToSkip(survey(folder), 'plan')).toBe(reason);
});

test('the sweep points a module at its checkout, and drops pins and the backend', (context) => {
  const root = scratchFolder(context, {
    'a+app/main.tf': `terraform {
  required_version = "0.12"
  backend "s3" {
    bucket = "real"
  }
}
module "net" {
  source  = "b/net/aws//inner"
  version = "1.0"
}
`,
    'b+terraform-aws-net/inner/main.tf': 'variable "a" {}',
  });
  localize(root);
  context
    .expect(readFileSync(join(root, 'a+app/main.tf'), 'utf8').replace(/\s+/g, ' '))
    .toBe('terraform { required_version = ">= 0" } module "net" { source = "../b+terraform-aws-net/inner/" } ');
});

test('the sweep limits the AWS provider’s retries, once', (context) => {
  const root = scratchFolder(context, { 'a+app/main.tf': 'provider "aws" {\n}\nprovider "null" {\n}\n' });
  localize(root);
  localize(root);
  context
    .expect(readFileSync(join(root, 'a+app/main.tf'), 'utf8'))
    .toBe('provider "aws" {\n  max_retries = 1\n}\nprovider "null" {\n}\n');
});
