// Generates a project in which secrets of every kind go through random expressions.

/** Strings that Terraform marks as sensitive. */
const MARKED = ['var.secret', 'sensitive(nonsensitive(var.secret))', 'module.vault.marked'];
/** Strings that have lost that mark. */
const UNMARKED = [
  'terraform_data.text.output',
  'terraform_data.parts.output.password',
  'terraform_data.parts.output.list[1]',
  'terraform_data.second_hand.output',
  'tostring(terraform_data.pin.output)',
  'keys(terraform_data.keyed.output)[0]',
  'module.vault.passed',
  'data.terraform_remote_state.other.outputs.password',
  'data.terraform_remote_state.other.outputs.fallback',
];

/** From a string to a string. */
const STEPS = [
  (x) => `base64encode(${x})`,
  (x) => `urlencode(${x})`,
  (x) => `upper(${x})`,
  (x) => `sha1(${x})`,
  (x) => `strrev(${x})`,
  (x) => `substr(${x}, 0, 2)`,
  (x) => `tostring(length(${x}) * 3)`,
  (x) => `"db://u:\${${x}}@host"`,
  (x) => `"%{ for c in split("", ${x}) }\${c}.%{ endfor }"`,
  (x) => `format("%s-%d", ${x}, 1)`,
  (x) => `formatlist("<%s>", [${x}])[0]`,
  (x) => `join("-", reverse(split("", ${x})))`,
  (x) => `join("", [for c in split("", ${x}) : c if c != "x"])`,
  (x) => `replace(${x}, "/[a-z]/", "_")`,
  (x) => `jsonencode({ a = [${x}] })`,
  (x) => `yamlencode({ (${x}) = 1 })`,
  (x) => `keys({ (${x}) = 1 })[0]`,
  (x) => `keys(zipmap([${x}], [1]))[0]`,
  (x) => `one(toset([${x}]))`,
  (x) => `sort([${x}])[0]`,
  (x) => `lookup({ a = ${x} }, "a", "b")`,
  (x) => `merge({ a = "b" }, { a = ${x} }).a`,
  (x) => `values(tomap({ a = ${x} }))[0]`,
  (x) => `flatten([[${x}]])[0]`,
  (x) => `element(concat(["a"], [${x}]), 1)`,
  (x) => `distinct(compact([${x}, ""]))[0]`,
  (x) => `([{ a = ${x} }][*].a)[0]`,
  (x) => `coalesce("", ${x})`,
  (x) => `try(${x}, "none")`,
  (x) => `(length(${x}) > 5 ? "long" : "short")`,
  (x) => `(true ? [${x}] : [])[0]`,
  (x) => `["even", "odd"][length(${x}) % 2]`,
  (x) => `templatestring(local.template, { x = ${x} })`,
];

/** From a string to a value of any shape. Plain parts are words: a letter may be a split secret's, and the search hides it then. */
const SHAPES = [
  (x) => x,
  (x) => `{ plain = "plain", secret = ${x} }`,
  (x) => `["plain", ${x}]`,
  (x) => `toset([${x}])`,
  (x) => `{ (${x}) = true }`,
  (x) => `length(${x})`,
  (x) => `split("", ${x})`,
  (x) => `"one\\n\${${x}}\\nthree"`,
];

const SOURCES = `
variable "secret" { sensitive = true }
variable "pin" {
  type      = number
  sensitive = true
}
variable "passing" { ephemeral = true }
variable "id" { sensitive = true }
variable "fail" { default = false }
locals { template = "[$\${x}]" }
resource "terraform_data" "text" { input = var.secret }
resource "terraform_data" "fixed" { input = var.id }
resource "terraform_data" "pin" { input = var.pin }
resource "terraform_data" "parts" { input = { user = "someone", password = var.secret, list = ["plain", var.secret] } }
resource "terraform_data" "keyed" { input = { (var.secret) = 1 } }
resource "terraform_data" "second_hand" { input = md5(terraform_data.text.output) }
module "vault" {
  source = "./vault"
  given  = var.secret
}
data "terraform_remote_state" "other" {
  backend  = "local"
  config   = { path = "other/terraform.tfstate" }
  defaults = { fallback = var.secret }
}`;

export function secretProject(random) {
  const through = (source, depth = 1 + random.below(3)) =>
    depth === 0 ? source : random.pick(STEPS)(through(source, depth - 1));
  const remote = 'data.terraform_remote_state.other.outputs.password';
  // Each step is used on each run, and each source too.
  const unmarked = STEPS.map((step, at) => step(through(UNMARKED[at % UNMARKED.length], random.below(2))));
  const values = [...unmarked, ...MARKED.map((source) => through(source))].map((text) => random.pick(SHAPES)(text));
  const blocks = values.map(
    (value, at) => `resource "terraform_data" "r${at}" { ${random.pick(['input', 'triggers_replace'])} = ${value} }`,
  );
  const outputs = random
    .some(values.slice(0, unmarked.length), 0.3)
    .map((value, at) => `output "o${at}" { value = ${value} }`);
  const any = () => through(random.pick(UNMARKED));
  const users = `
resource "terraform_data" "ordinary" { input = "an-ordinary-value" }
resource "terraform_data" "copy" { input = terraform_data.text.output }
resource "terraform_data" "script" {
  triggers_replace = ${any()}
  provisioner "local-exec" { command = "echo '\${base64encode(self.triggers_replace)}'" }
}
resource "terraform_data" "short_lived" {
  provisioner "local-exec" { command = "echo '\${base64encode(${through('var.passing')})}'" }
}
check "told" {
  assert {
    condition     = ${any()} == "never"
    error_message = "It is \${${any()}}."
  }
}
output "bad_index" { value = var.fail ? { a = 1 }[${any()}] : 0 }
output "bad_number" { value = var.fail ? tonumber("x\${${any()}}") : 0 }
output "bad_twice" { value = var.fail ? length({ for key in [1, 2] : (${any()}) => key }) : 0 }`;
  const keyed = `
resource "terraform_data" "grant" {
  for_each = toset([md5(${remote})])
  input    = each.key
  lifecycle {
    precondition {
      condition     = !var.fail
      error_message = "Not for \${each.key}."
    }
  }
}
locals {
  tenants = { (sha1(${remote})) = ${any()} }
  quotas  = { (sha1(terraform_data.fixed.output)) = length(var.secret) }
}
resource "terraform_data" "quota" {
  for_each = local.quotas
  input    = each.value
}
module "tenant" {
  source   = "./tenant"
  for_each = local.tenants
  name     = "\${each.key}-\${each.value}"
}
output "granted" { value = keys(terraform_data.grant) }`;
  const check = `
run "marked" {
  assert {
    condition     = [${any()}, terraform_data.r0] == []
    error_message = "It is \${${any()}}."
  }
}
run "passed_on" {
  module { source = "./tenant" }
  variables { name = run.marked.told }
  assert {
    condition     = terraform_data.name.output == "never"
    error_message = "It is \${var.name}."
  }
}
run "broken" {
  command = plan
  variables { fail = true }
}`;
  return {
    sources: {
      'main.tf': SOURCES,
      'other/main.tf': 'variable "secret" {}\noutput "password" {\n  value = var.secret\n  sensitive = true\n}',
      'vault/main.tf': `variable "given" {}
        resource "terraform_data" "kept" { input = var.given }
        output "passed" { value = terraform_data.kept.output }
        output "marked" {
          value     = nonsensitive(var.given)
          sensitive = true
        }`,
      'tenant/main.tf': 'variable "name" {}\nresource "terraform_data" "name" { input = var.name }',
    },
    users: {
      'users.tf': [...blocks, ...outputs, `output "told" { value = ${any()} }`, users].join('\n'),
      'keyed.tf': keyed,
      'import.tf': 'resource "terraform_data" "found" {}\nimport {\n  to = terraform_data.found\n  id = var.id\n}',
      'main.tftest.hcl': check,
      'console.txt': `[${[...values.map((_, at) => `terraform_data.r${at}`), ...values, 'terraform_data.grant', 'module.tenant'].join(', ')}]\n`,
    },
  };
}
