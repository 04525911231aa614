import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { requires } from '../lab.ts';
import { keepPicture, launch, measureContrast } from './browser.ts';
import { STORY, STORY_EDIT } from './story-project.ts';
import { workspace } from './workspace.ts';

const MARKUP = '</script><!--<img src=x onerror="window.ran=1">\u001b[31m';
const STEPS = Array.from(
  { length: 30 },
  (_, n) => `resource "terraform_data" "step${n}" {
  count = var.next
  input = ${n === 0 ? 'terraform_data.base.id' : `terraform_data.step${n - 1}[0].id`}
}`,
);
const FILES = {
  'terraform.tfvars.json': JSON.stringify({ markup: MARKUP }),
  'main.tf': `variable "next" { type = number }
variable "markup" {}
resource "terraform_data" "base" {}
resource "terraform_data" "gone" { count = 3 - 3 * var.next }
resource "random_password" "db" { length = 20 + var.next }
resource "terraform_data" "odd" {
  for_each = toset([var.markup])
  input    = { script = "a   = 1\\nb   = \${var.next}", text = "\${var.markup}\${var.next}", password = random_password.db.result, token = sensitive("token-number-\${var.next}") }
}
module "fleet" {
  source = "./fleet"
  count  = 5 * var.next
  parent = terraform_data.step29[0].id
}
${STEPS.join('\n')}`,
  'fleet/main.tf': `variable "parent" {}
resource "terraform_data" "host" {
  count = 993
  input = { name = "host-\${count.index}.internal", parent = var.parent }
}`,
};

const cleanUps = [];
let prepared;
let page;
let problems;

async function prepare() {
  const folder = workspace((cleanUp) => cleanUps.push(cleanUp), FILES);
  await folder.loam('init');
  await folder.loam('apply', '-auto-approve', '-var=next=0');
  await folder.loam('plan', '-summary', '-var=next=1', '-out=tfplan');
  folder.write({ 'plan.html': await folder.loam('show', '-format=html', 'tfplan') });
  const story = workspace((cleanUp) => cleanUps.push(cleanUp), STORY);
  await story.loam('init');
  await story.loam('apply', '-auto-approve');
  story.write(STORY_EDIT);
  await story.loam('plan', '-out=tfplan');
  story.write({ 'plan.html': await story.loam('show', '-format=html', 'tfplan') });
  const browser = await launch();
  cleanUps.unshift(() => browser.close());
  const [url, storyUrl] = [folder, story].map(({ dir }) => pathToFileURL(join(dir, 'plan.html')).href);
  return { folder, browser, url, storyUrl };
}

beforeEach(async (context) => {
  requires(context, 'chromium', 'providers');
  const { browser, ...made } = await (prepared ??= prepare());
  const url = context.task.suite ? made.storyUrl : made.url;
  page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => problems.push(message.text()));
  page.on('request', (request) => request.url().split('#')[0] === url || problems.push(`requested ${request.url()}`));
  await page.goto(url);
  return async () => {
    await page.close();
    expect(problems).toEqual([]);
  };
});
afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
});

const text = (selector) => page.textContent(selector);
const focused = () => page.evaluate(() => document.activeElement.id || document.activeElement.textContent);
async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test('5,000 changes are walked by keyboard, deletions first, with few rows in the document', async () => {
  expect(await text('#count')).toBe('5,000 of 5,000');
  expect(await text('#address')).toBe('terraform_data.gone[0]');
  await press('ArrowDown', 'j', 'j');
  expect(await text('#diff')).toContain('length = 20 -> 21 # forces replacement');
  await press('End');
  expect(await text('#address')).toBe('module.fleet[4].terraform_data.host[992]');
  const row = page.getByRole('option', { selected: true }).and(page.locator('.row'));
  expect(await row.getAttribute('aria-posinset')).toBe('5000');
  const [box, frame] = [await row.boundingBox(), await page.locator('#list').boundingBox()];
  expect(box.y).toBeGreaterThanOrEqual(frame.y);
  expect(box.y + box.height).toBeLessThanOrEqual(frame.y + frame.height + 1);
  expect(await page.locator('.row').count()).toBeLessThan(60);
  await press('PageUp', 'Enter');
  expect(await text('#address')).toMatch(/host\[9[78]\d\]$/);
  expect(await focused()).toBe('diff');
  await press('Escape', 'Home');
  expect(await text('#address')).toBe('terraform_data.gone[0]');
});

test('search looks into diffs, and combines with the filters', async () => {
  await press('/');
  await page.keyboard.type('HOST-77.internal');
  expect(await text('#count')).toBe('5 of 5,000');
  expect(await text('#diff mark')).toBe('host-77.internal');
  await page.keyboard.type(' fleet[3]');
  expect(await text('#address')).toBe('module.fleet[3].terraform_data.host[77]');
  await page.keyboard.type('(');
  expect(await text('#address')).toBe('Nothing matches the filters.');
  await press('Escape', 'Tab', 'ArrowDown');
  expect(await text('#count')).toBe('35 of 5,000');
  await press('Tab');
  expect(await focused()).toBe('Destroy 3');
  await press('Space', 'Tab', 'Enter');
  expect(await text('#count')).toBe('4 of 5,000');
  await page.locator('.row').nth(3).click();
  expect(await text('#address')).toBe('random_password.db');
});

test('the picture shows what a change depends on, and leads to other changes by keyboard', async () => {
  const labels = () => page.locator('.box').evaluateAll((boxes) => boxes.map((box) => box.getAttribute('aria-label')));
  await press('End');
  expect(await labels()).toEqual(
    expect.arrayContaining(['module.fleet.terraform_data.host: create', 'terraform_data.step29: create']),
  );
  expect(await text('#caption')).toContain('24 more not drawn');
  await press('Enter', 'Tab', 'Tab', 'Tab', 'Enter');
  expect(await text('#address')).toBe('terraform_data.step29[0]');
  await page.fill('#search', 'step0');
  expect((await labels()).slice(0, 3)).toEqual([
    'terraform_data.step0: create',
    'terraform_data.base: unchanged',
    'terraform_data.step1: create',
  ]);
  expect(await text('#dependants-title')).toBe('Depends on this (30)');
  expect(await text('#dependants li:last-child')).toBe('module.fleet.terraform_data.host create 4,965');
});

test('values stay text, and secrets are not in the file', async () => {
  await page.fill('#search', 'onerror');
  expect(await text('#address')).toContain('odd["</script><!--<img src=x onerror=');
  expect(await text('#diff')).toContain('window.ran=1\\">\\x1b[31m1"');
  expect(await text('#diff')).toContain('b   = 1');
  expect(await page.evaluate(() => [window.ran, document.images.length])).toEqual([undefined, 0]);

  const { folder } = await prepared;
  const stored = JSON.parse(folder.read('terraform.tfstate')).resources.find(({ name }) => name === 'db');
  const { result, bcrypt_hash: hash } = stored.instances[0].attributes;
  const diffs = JSON.parse(await text('#plan'))
    .entries.map(({ diff }) => diff)
    .join('');
  expect(diffs).toContain('(sensitive value)');
  for (const secret of [result, hash, 'token-number']) expect(diffs + folder.read('plan.html')).not.toContain(secret);
});

test.for(['light', 'dark'])('all text is legible in %s, and the button switches to the other', async (colorScheme) => {
  await page.emulateMedia({ colorScheme });
  await press('j', 'j', 'j');
  const { isDark, measured, faint } = await page.evaluate(measureContrast);
  expect({ isDark, faint }).toEqual({ isDark: colorScheme === 'dark', faint: [] });
  expect(measured).toBeGreaterThan(100);
  await press('End');
  await keepPicture(page, `large-${colorScheme}`);
  await page.locator('#theme').press('Enter');
  expect(await page.evaluate(measureContrast)).toMatchObject({ isDark: !isDark, faint: [] });
});

describe('a plan of two environments', () => {
  const address = (name, stage) => `module.customer_facing_platform["${stage}"].module.storage.terraform_data.${name}`;
  const choose = (name) => page.locator('.row', { hasText: name }).click();
  const found = async (query) => {
    await page.fill('#search', query);
    return page.locator('.row .name').allTextContents();
  };
  const choices = async () => [
    await page.inputValue('#search'),
    await page.locator('#kinds [aria-pressed=true]').allTextContents(),
    await page.inputValue('#module'),
    await text('#address'),
  ];

  test('failed checks and warnings are counted at the top, and the first is open', async () => {
    expect(await text('#caveats')).toBe('Planning reported 1 failed check and 1 warning.');
    expect(await text('#address')).toBe('Check block assertion failed');
    expect(await text('#diff')).toMatch(/check\.region at main\.tf:\d+.*Backups belong in the west\./);
  });

  test('a link, Back and a reload keep the search, the filters and the selection', async () => {
    const start = await choices();
    await page.locator('#search').pressSequentially('storage');
    await page.getByRole('button', { name: /^Replace/ }).click();
    await page.selectOption('#module', 'module.customer_facing_platform.module.storage');
    const filtered = await choices();
    await choose('"staging"');
    const chosen = await choices();
    expect(chosen).toEqual(['storage', ['Replace 2'], filtered[2], address('volume', 'staging')]);
    const link = page.url();
    await page.reload();
    expect(await choices()).toEqual(chosen);
    await page.goBack();
    await expect.poll(choices).toEqual(filtered);
    for (let step = 0; step < 3; step++) await page.goBack();
    await expect.poll(choices).toEqual(start);
    await page.goto(link);
    await expect.poll(choices).toEqual(chosen);
    await page.goto(`${link.split('#')[0]}#only=nothing&module=gone&change=%ZZ&nth=x`);
    await expect.poll(choices).toEqual(start);
  });

  test('what depends on a change is listed whatever the filter, and a box opens the same environment', async () => {
    await page.getByRole('button', { name: /^Replace/ }).click();
    await choose(address('volume', 'staging'));
    expect(await page.locator('#dependants li').allTextContents()).toEqual([
      'module.customer_facing_platform.module.storage.terraform_data.alarm unchanged',
      `${address('mount', 'staging')} update`,
    ]);
    await page.locator('.box[aria-label*="mount"]').click();
    expect(await text('#address')).toBe(address('mount', 'staging'));
    await page.locator('.box[aria-label*="volume"]').click();
    expect(await text('#address')).toBe(address('volume', 'staging'));
  });

  test('a replacement has its cause beside it', async () => {
    await choose(address('volume', 'prod'));
    expect(await text('#cause')).toMatch(
      /"eu-west-1" -> "eu-north-1".*local\.region (was|may have been) edited {2}main\.tf:2/,
    );
    await choose(address('mount', 'prod'));
    expect(await page.locator('#why').isVisible()).toBe(false);
  });

  test('Import and Move count what is also updated', async () => {
    await page.getByRole('button', { name: 'Import 1' }).click();
    await page.getByRole('button', { name: 'Move 1' }).click();
    expect(await page.locator('.row .name').allTextContents()).toEqual([
      'terraform_data.adopted',
      'terraform_data.settings',
    ]);
  });

  test('search finds phrases, unchanged values, quotes and backslashes', async () => {
    for (const query of [
      'say "hello" twice',
      'C:\\new\\data',
      'C:\\\\new',
      '"Effect":"Allow"',
      'line 77 of',
      '"night shift" settings',
    ])
      expect(await found(query), query).toEqual(['terraform_data.settings']);
    expect(await found('night shift')).toEqual(['terraform_data.settings']);
    expect(await text('#diff mark')).toBe('night shift');
    expect(await found('shift night')).toEqual(['terraform_data.adopted']);
    expect(await found('"unheard of"')).toEqual([]);
  });

  test('a long string is folded until all values are asked for', async () => {
    await choose('terraform_data.settings');
    expect(await text('#diff')).toContain('unchanged lines hidden');
    expect(await text('#diff')).not.toContain('line 77 of');
    await page.click('#whole');
    await page.reload();
    expect(await text('#diff')).toContain('line 77 of');
  });

  test.for(['light', 'dark'])(
    'in %s, each address is whole and legible at a desk and on a phone',
    async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      for (const [width, height] of [
        [1280, 760],
        [380, 800],
      ]) {
        await page.setViewportSize({ width, height });
        await page.reload();
        await choose(address('volume', 'staging'));
        const overflowing = await page
          .locator('.row')
          .evaluateAll((rows) =>
            rows.filter(
              (row) =>
                row.scrollWidth > row.clientWidth ||
                row.lastChild.getBoundingClientRect().bottom > row.getBoundingClientRect().bottom,
            ),
          );
        expect(overflowing).toEqual([]);
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
        expect((await page.locator('#why').boundingBox()).y).toBeLessThan(height / 2);
        expect((await page.evaluate(measureContrast)).faint).toEqual([]);
        await keepPicture(page, `${width}-${colorScheme}`);
      }
    },
  );
});
