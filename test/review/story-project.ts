// A project, and an edit of it whose plan has one of all that a review has to tell.

const lines = (changed) =>
  Array.from({ length: 100 }, (_, n) => `line ${n} of ${n === 20 ? changed : 'the script'}`).join('\\n');
const main = (region, name, changed, more) => `locals {
  region = "${region}"
}
module "customer_facing_platform" {
  source   = "./platform"
  for_each = toset(["prod", "staging"])
  region   = local.region
}
check "region" {
  assert {
    condition     = strcontains(local.region, "west")
    error_message = "Backups belong in the west."
  }
}
resource "terraform_data" "${name}" {
  input = {
    script   = "${lines(changed)}"
    greeting = "say \\"hello\\" twice"
    folder   = "C:\\\\new\\\\data"
    crew     = "night shift"
    policy   = jsonencode({ Effect = "Allow" })
  }
}
${more}`;

export const STORY = {
  'main.tf': main('eu-west-1', 'old_settings', 'the start', ''),
  'platform/main.tf': 'variable "region" {}\nmodule "storage" {\n  source = "../storage"\n  region = var.region\n}',
  'storage/main.tf': `variable "region" {}
resource "terraform_data" "volume" { triggers_replace = var.region }
resource "terraform_data" "alarm" { depends_on = [terraform_data.volume] }
resource "terraform_data" "mount" { input = terraform_data.volume.id }`,
};

export const STORY_EDIT = {
  'terraform.tfvars': 'stray = 1',
  'main.tf': main(
    'eu-north-1',
    'settings',
    'the end',
    `moved {
  from = terraform_data.old_settings
  to   = terraform_data.settings
}
import {
  to = terraform_data.adopted
  id = "found"
}
resource "terraform_data" "adopted" { input = "shift night" }`,
  ),
};
