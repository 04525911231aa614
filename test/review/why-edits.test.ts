// Makes one edit at a time to generated projects, and checks that `why` finds its line. WHY_EDITS=200 is the long form.
import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seeded } from '../support/random.mjs';
import { editedProject } from './edited-project.ts';
import { workspace } from './workspace.ts';

const EDITS = Number(process.env.WHY_EDITS ?? 10);
const FIRST_SEED = Number(process.env.WHY_SEED ?? 0);
const EDITS_PER_PROJECT = 10;

/** For each attribute that ends a trace, the lines that are named as its cause, and those that are only mentioned. */
function blamed(text) {
  const [forks, parents] = [new Map(), []];
  for (const line of text.split('\n')) {
    const depth = line.search(/[^ │├└─]|$/) / 3;
    const [node, parent] = [{ place: / {2}(\S+:\d+)/.exec(line)?.[1] }, parents[depth - 1]];
    parents[depth] = node;
    const isNamed = /(was|been) edited|\) (may have )?changed/.test(line);
    if (!isNamed && !/less likely|not yet applied/.test(line)) continue;
    if (!forks.has(parent)) forks.set(parent, { named: [], mentioned: [] });
    if (isNamed) forks.get(parent).named.push(node.place ?? parent.place);
    else forks.get(parent).mentioned.push(...line.match(/[\w/]+\.tf:\d+/g));
  }
  return [...forks.values()];
}

function commit(folder) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: folder.dir });
  git('init', '-q');
  git('add', '*.tf');
  git('commit', '-qm', 'Edit');
}

test(`why finds each of ${EDITS} edits`, { timeout: EDITS * 30_000 }, async ({ onTestFinished }) => {
  const results = [];
  for (let seed = FIRST_SEED; results.length < EDITS; seed++) {
    const random = seeded(seed);
    const { files, edits } = editedProject(random);
    const folder = workspace(onTestFinished, files);
    await folder.loam('init');
    await folder.loam('apply', '-auto-approve');
    commit(folder);
    for (const goal = Math.min(EDITS, results.length + EDITS_PER_PROJECT); results.length < goal;) {
      const [edit] = edits.splice(random.below(edits.length), 1);
      folder.write(edit.files());
      const options = ['why', '-refresh=false', '**'];
      const withGit = await folder.loam(...options);
      // Some edits are to what nothing uses.
      if (withGit.includes('has no change in this plan')) continue;
      const [shown, hidden] = ['.git', 'no-git'].map((name) => join(folder.dir, name));
      renameSync(shown, hidden);
      results.push({ seed, ...edit, withGit, alone: await folder.loam(...options) });
      renameSync(hidden, shown);
    }
  }
  const missed = (form, isFound) =>
    results.filter((result) => {
      const forks = blamed(result[form]);
      return forks.length === 0 || !forks.every((fork) => isFound(fork, result.place));
    });
  const isNamed = ({ named }, place) => named.includes(place) && named.length <= 3;
  const told = (some, form) => some.map((one) => `seed ${one.seed}, ${one.kind} at ${one.place}\n${one[form]}`);
  const unranked = missed('alone', isNamed);
  const inexact = missed('withGit', ({ named }) => named.length === 1);
  if (process.env.WHY_EDITS)
    console.log(
      `Of ${EDITS}: without git, ${EDITS - unranked.length} among three. With it, ${EDITS - inexact.length} alone.`,
    );
  expect(told(missed('withGit', isNamed), 'withGit')).toEqual([]);
  expect(
    told(
      missed('alone', ({ named, mentioned }, place) => [...named, ...mentioned].includes(place)),
      'alone',
    ),
  ).toEqual([]);
  expect(told(unranked, 'alone')).toEqual([]);
});

test('why finds an edit of a default that is not in plain sight', async ({ onTestFinished }) => {
  const files = (edition) => ({
    'main.tf': `variable "site" {
  type = object({
    zone = optional(string, "zone-${edition}")
    tags = optional(map(string), {})
  })
}
variable "tier" {
  default = "base"
}
module "m" {
  source = "./m"
  name   = null
  disks  = { data = { kind = "ssd" } }
}
resource "terraform_data" "zone" { triggers_replace = var.site.zone }
resource "terraform_data" "tags" { triggers_replace = var.site.tags.team }
resource "terraform_data" "tier" { triggers_replace = "x\${var.tier}" }
`,
    'override.tf.json': `{ "variable": { "tier": {\n"default": "tier-${edition}" } } }`,
    'terraform.tfvars': `site = { tags = { team = "team-${edition}" } }\n`,
    'm/main.tf': `variable "name" {
  default  = "name-${edition}"
  nullable = false
}
variable "disks" {
  type = map(object({
    kind  = optional(string, "kind-${edition}")
    label = optional(string, "label-${edition}")
    note  = optional(string${edition === 'old' ? ', "none"' : ''})
  }))
}
resource "terraform_data" "name" { triggers_replace = var.name }
resource "terraform_data" "disk" { triggers_replace = var.disks.data }
`,
  });
  const folder = workspace(onTestFinished, files('old'));
  await folder.loam('init');
  await folder.loam('apply', '-auto-approve');
  folder.write(files('new'));
  const answer = await folder.loam('why', '**');
  const named = blamed(answer).flatMap((fork) => fork.named);
  const edited = ['main.tf:3', 'override.tf.json:2', 'm/main.tf:2', 'm/main.tf:8', 'm/main.tf:9'];
  expect(named).toEqual(expect.arrayContaining(edited));
  expect(answer).toContain('var.site.tags.team (set by terraform.tfvars:1) changed: "team-old" -> "team-new"');
  expect(answer).not.toMatch(/ (main.tf:[48]|m\/main.tf:7)\b/);
});
