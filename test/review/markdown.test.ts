import { marked } from 'marked';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LOAM } from '../lab.ts';
import { workspace } from './workspace.ts';

const AWKWARD = '````\n</details><script>alert(1)</script>\n@someone [x](y)\n  - a list item\né';
const CONFIG = `variable "generation" { type = number }
variable "awkward" {}
resource "terraform_data" "many" {
  for_each = toset([for n in range(30) : "k\${n + var.generation * 12}"])
  input    = "${'x'.repeat(100)}\${var.generation}"
}
resource "terraform_data" "replaced" {
  for_each         = toset(["<b>\`\`\`&amp;"])
  triggers_replace = var.generation
  input            = { text = "\${var.awkward}\\n\${var.generation}", password = sensitive("hunter2-\${var.generation}") }
}
`;
const GRAVE = [...Array.from({ length: 12 }, (_, n) => `terraform_data.many["k${n}"]`), 'terraform_data.replaced['];

const cleanUps = [];
const folder = workspace((cleanUp) => cleanUps.push(cleanUp), {
  'main.tf': CONFIG,
  'terraform.tfvars.json': JSON.stringify({ awkward: AWKWARD }),
});
const show = (...args) => folder.attempt(LOAM, ['show', '-format=markdown', ...args, 'tfplan']);
let whole;

beforeAll(async () => {
  await folder.loam('apply', '-auto-approve', '-var=generation=0');
  await folder.loam('plan', '-var=generation=1', '-out=tfplan');
  whole = (await show()).stdout;
});
afterAll(() => cleanUps.forEach((cleanUp) => cleanUp()));

test('each change is a folded diff, and what the user wrote stays text', () => {
  const page = marked.parse(whole, { gfm: true });
  const tags = new Set(Array.from(page.matchAll(/<(\w+)/g), ([, tag]) => tag));
  expect([...tags].sort()).toEqual(['blockquote', 'code', 'details', 'h3', 'h4', 'p', 'pre', 'strong', 'summary']);
  expect(page.match(/<details>/g)).toHaveLength(43);
  expect(page.match(/<\/details>/g)).toHaveLength(43);
  expect(page).toContain('<code>terraform_data.replaced["&lt;b&gt;```&amp;amp;"]</code>');
  expect(page.replace(/<code.*?<\/code>/gs, '')).not.toContain('@someone');
  expect(whole).not.toContain('hunter2');
  expect(whole).not.toContain('Cut to fit');
});

test("only a diff's own symbols move to the first column", () => {
  expect(whole).toMatch(/^! +triggers_replace = 0 -> 1/m);
  expect(whole).toMatch(/^ +- a list item$/m);
  expect(whole).not.toMatch(/^- +a list item$/m);
});

test('at any limit it fits and names every deletion, or fails and says what it needs', async () => {
  const refusal = await show('-max-bytes=300');
  expect(refusal).toMatchObject({ code: 1, stdout: '' });
  const least = Number(/take\s+(\d+)\s+bytes/.exec(refusal.stderr)[1]);
  expect((await show(`-max-bytes=${least - 1}`)).code).toBe(1);

  const full = Buffer.byteLength(whole);
  for (const limit of [least, least + 90, 1500, 2500, 4000, 9000, full - 1]) {
    const { stdout } = await show(`-max-bytes=${limit}`);
    expect(Buffer.byteLength(stdout)).toBeLessThanOrEqual(limit);
    expect(Buffer.byteLength(stdout)).toBeGreaterThan(limit - 1000);
    for (const address of GRAVE) expect(stdout).toContain(address);
    expect(stdout).toContain('Cut to fit');
    const unlisted = Array.from(stdout.matchAll(/^(\d+) not listed/gm), ([, count]) => Number(count));
    const listed = stdout.match(/^<details>|^[-+!] terraform_data/gm).length;
    expect(unlisted.reduce((sum, count) => sum + count, listed)).toBe(43);
  }
  expect((await show(`-max-bytes=${full}`)).stdout).toBe(whole);
});

test('a long string is folded between its characters, and they are counted whole', async ({ onTestFinished }) => {
  const run = '😀'.repeat(300);
  const own = workspace(onTestFinished, {
    'main.tf': `variable "face" {}\nresource "terraform_data" "a" {\n  input = "x${run}\${var.face}x${run}"\n}\n`,
  });
  await own.loam('apply', '-auto-approve', '-var=face=😁');
  await own.loam('plan', '-var=face=😂', '-out=tfplan');
  const comment = await own.loam('show', '-format=markdown', 'tfplan');
  const [, kept, hidden] = /-> …"(.*)"… # \((\d+) unchanged characters hidden\)/.exec(comment);
  expect(kept).toMatch(/^😀+😂x😀+$/u);
  expect([...kept].length + Number(hidden)).toBe(603);
  expect(comment).toContain(`"x${'😀'.repeat(99)}"… # (503 more characters hidden)`);
});
