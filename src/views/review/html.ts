// A plan as one page that needs nothing else, and is allowed to load nothing else.
import { createHash } from 'node:crypto';
import { entryOf, reachable } from '../../base/index.ts';
import type { InstanceKey } from '../../model/addrs/index.ts';
import { escapeHtml } from '../escape-html.ts';
import { RENAME_ADVICE } from '../rename-text.ts';
import { KIND_TITLES, type Entry, type Review } from './entry.ts';
import type { PageData } from './page-data.ts';

export interface HtmlOptions {
  /** Like "Workspace default". */
  readonly subject: string;
  readonly timestamp: string;
  /** For each block, the blocks that it needs directly. */
  readonly dependencies: ReadonlyMap<string, readonly string[]>;
  readonly script: string;
  readonly style: string;
}

export function planHtml({ headline, caveats, entries, moved }: Review, options: HtmlOptions): string {
  const { subject, timestamp, dependencies, script, style } = options;
  const title = escapeHtml(headline);
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const data = JSON.stringify(pageData(entries, dependencies)).replaceAll('<', '\\u003c');
  const hasErrors = entries.some(({ kind }) => kind === 'error');
  const advice =
    moved &&
    `<details class="notice"><summary>This looks like a rename</summary><p>${escapeHtml(RENAME_ADVICE)}</p><pre tabindex="0">${escapeHtml(moved)}</pre></details>`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${style}</style>
<header>
<h1>${title}</h1>
<p>${escapeHtml(subject)}, planned ${escapeHtml(timestamp.replace('T', ' ').replace('Z', ' UTC'))}</p>
<button id="theme" type="button">Light or dark</button>
</header>
${caveats.length > 0 ? `<p id="caveats" class="notice${hasErrors ? ' error' : ''}">${caveats.join(' ')}</p>\n` : ''}${advice}
<noscript><p class="notice">This page needs JavaScript. For the plan as text, run: loam show</p></noscript>
<div id="filters" role="search">
<input id="search" type="search" aria-label="Search addresses and values" placeholder="Search addresses and values" autocomplete="off" spellcheck="false">
<select id="module" aria-label="Module"></select>
<div id="kinds" role="group" aria-label="Show only these actions"></div>
</div>
<main>
<section id="changes" aria-label="Changes">
<div id="list" role="listbox" tabindex="0" aria-label="Changes"><div id="rows" role="presentation"></div></div>
<footer><span id="count" role="status"></span><span id="keys"><kbd>/</kbd> search <kbd>↑</kbd><kbd>↓</kbd> move <kbd>Enter</kbd> diff <kbd>Esc</kbd> back</span></footer>
</section>
<section id="detail" aria-labelledby="address">
<div class="bar"><h2 id="address"></h2><button id="whole" type="button" aria-pressed="false">Show all values</button></div>
<div id="texts"><div id="why"><h3>Why</h3><pre id="cause"></pre></div><pre id="diff" tabindex="0"></pre></div>
</section>
<section id="dependencies" aria-labelledby="caption"><h2 id="caption"></h2><div id="picture" tabindex="0"></div>
<div id="dependants"><h3 id="dependants-title"></h3><ul aria-labelledby="dependants-title" id="dependants-list"></ul></div></section>
</main>
<script id="plan" type="application/json">${data}</script>
<script>${script}</script>
</html>
`;
}

function pageData(entries: readonly Entry[], dependencies: HtmlOptions['dependencies']): PageData {
  const needsOf = (id: string): readonly string[] => dependencies.get(id) ?? [];
  const users = new Map<string, string[]>();
  for (const [id, needs] of dependencies) for (const needed of needs) entryOf(users, needed, () => []).push(id);
  const changed = entries.flatMap(({ blockId }) => blockId ?? []);
  const ids = [...new Set([...reachable(changed, needsOf), ...reachable(changed, (id) => users.get(id) ?? [])])].sort();
  const places = new Map(ids.map((id, index) => [id, index]));
  const keys = new Map<InstanceKey, number>([[undefined, 0]]);
  const used = new Set<string>(entries.flatMap(({ kind, alsoKinds = [] }) => [kind, ...alsoKinds]));
  return {
    kinds: Object.entries(KIND_TITLES).flatMap(([kind, title]) => (used.has(kind) ? { kind, title } : [])),
    entries: entries.map(
      ({ kind, alsoKinds = [], symbol, address, module, note, blockId = '', steps = [], ...texts }) => {
        const [diff = '', wholeDiff, cause] = [texts.diff?.(), texts.wholeDiff?.(), texts.cause?.()];
        return {
          kinds: [kind, ...alsoKinds],
          symbol,
          address,
          module,
          note,
          diff,
          wholeDiff: wholeDiff === diff ? undefined : wholeDiff,
          cause,
          block: places.get(blockId),
          steps: steps.map(({ name, key }) => [name, entryOf(keys, key, () => keys.size)]),
        };
      },
    ),
    blocks: ids.map((id) => ({ id, needs: needsOf(id).flatMap((needed) => places.get(needed) ?? []) })),
  };
}
