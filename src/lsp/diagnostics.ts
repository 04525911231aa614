import { dirname, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DiagnosticSeverity, DiagnosticTag } from 'vscode-languageserver/node';
import type * as lsp from 'vscode-languageserver/node';
import { checkLoneFile } from '../app/editor/checks/check-file.ts';
import { checkRoot, type Remark } from '../app/editor/checks/check-root.ts';
import { kindOf, standsAlone } from '../app/editor/project/file-kinds.ts';
import { diagnosticOf } from '../app/errors.ts';
import { entryOf, groupBy } from '../base/index.ts';
import { rangeOf } from './places.ts';
import type { Server } from './server.ts';

/** Lets the completion request that follows a key go first. */
const PAUSE_MS = 5;
/** In a root module of more files, the folder that is typed in goes first, and the rest waits for a rest in the typing. */
const MANY_FILES = 30;
const REST_MS = 500;
const MOST_IN_A_FILE = 500;
const FILE_START: lsp.Range = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };

/** What was last found in one root module or lone file. It holds no syntax tree, so it is small. */
interface Verdict {
  readonly folders: ReadonlySet<string>;
  readonly byPath: ReadonlyMap<string, lsp.Diagnostic[]>;
}

/** Checks whatever has an open document, one unit at a time, and publishes what it finds. */
export class Publisher {
  readonly #server: Server;
  readonly #onChecked: () => void;
  readonly #verdicts = new Map<string, Verdict>();
  readonly #published = new Map<string, string>();
  /** The paths and units that have changed. `everything` stands for all. */
  readonly #changed = new Set<string>();
  /** Folders that a command has asked about, although nothing in them is open. */
  readonly #asked = new Set<string>();
  /** For each unit that has had only one folder checked. */
  readonly #reminders = new Map<string, NodeJS.Timeout>();
  #working: Promise<void> | undefined;

  constructor(server: Server, onChecked: () => void) {
    this.#server = server;
    this.#onChecked = onChecked;
  }

  changed(path = 'everything'): void {
    this.#changed.add(path);
    this.#working ??= this.#work();
  }

  /** Resolves when a folder's diagnostics are complete, with those of its providers. */
  async validate(folder: string): Promise<void> {
    this.#asked.clear();
    this.#asked.add(folder);
    this.changed();
    do {
      await this.#working;
      await this.#server.workspace.plugins.settled();
    } while (this.#working);
  }

  /** On some of these lines. While a check is under way, it may have. */
  hasDiagnostics(path: string, { start, end }: lsp.Range): boolean {
    const all = [...this.#verdicts.values()].flatMap(({ byPath }) => byPath.get(path) ?? []);
    return (
      this.#working !== undefined ||
      all.some(({ range }) => range.start.line <= end.line && start.line <= range.end.line)
    );
  }

  async #work(): Promise<void> {
    const stale = new Set<string>();
    try {
      while (this.#changed.size > 0 || stale.size > 0) {
        await sleep(PAUSE_MS);
        const changed = [...this.#changed];
        this.#changed.clear();
        const units = await this.#units();
        for (const [unit, open] of units) if (this.#isAffected(unit, open, changed)) stale.add(unit);
        for (const unit of [...this.#verdicts.keys(), ...stale]) {
          if (units.has(unit)) continue;
          this.#verdicts.delete(unit);
          stale.delete(unit);
        }
        // What is being typed in goes first.
        const next = [...stale].find((unit) => units.get(unit)!.includes(changed.at(-1) ?? '')) ?? [...stale][0];
        if (next !== undefined) {
          stale.delete(next);
          this.#verdicts.set(
            next,
            await this.#check(next, units.get(next)!, changed.length === 1 ? changed[0] : undefined),
          );
        }
        // Positions in a text that has changed again would be wrong.
        const isOutdated = next !== undefined && units.get(next)!.some((path) => this.#changed.has(path));
        if (!isOutdated) this.#publish(next === undefined ? [] : units.get(next)!);
      }
      this.#onChecked();
    } catch (error) {
      this.#server.connection.console.error(this.#server.explain(error));
    } finally {
      this.#working = undefined;
    }
  }

  /** The open documents of each. */
  async #units(): Promise<Map<string, string[]>> {
    const { workspace } = this.#server;
    const units = new Map<string, string[]>(Array.from(this.#asked, (folder) => [folder, []]));
    for (const path of workspace.files.open) {
      const unit = standsAlone(kindOf(path)) ? path : await workspace.rootOf(path).catch(() => dirname(path));
      entryOf(units, unit, () => []).push(path);
    }
    return units;
  }

  #isAffected(unit: string, open: readonly string[], changed: readonly string[]): boolean {
    const folders = this.#verdicts.get(unit)?.folders;
    const isRead = (path: string): boolean =>
      folders?.has(dirname(path)) === true || (kindOf(path) === 'settings' && unit.startsWith(dirname(path)));
    return (
      !folders || changed.some((path) => path === 'everything' || path === unit || open.includes(path) || isRead(path))
    );
  }

  async #check(unit: string, open: readonly string[], typed = ''): Promise<Verdict> {
    const { workspace } = this.#server;
    clearTimeout(this.#reminders.get(unit));
    this.#reminders.delete(unit);
    let focus: string | undefined;
    const folders = new Set(open.map((path) => dirname(path)));
    let [remarks, first]: [readonly Remark[], string | undefined] = [[], open[0]];
    try {
      if (!this.#server.settings.validates && !this.#asked.has(unit)) {
        remarks = open.flatMap((path) => workspace.files.parsed(path)?.syntaxErrors ?? []);
      } else if (open.includes(unit)) {
        remarks = [workspace.files.parsed(unit) ?? []].flat().flatMap(checkLoneFile);
      } else {
        const snapshot = await workspace.snapshot(unit);
        // A request may have waited for the same snapshot, and nothing is sent while a check runs.
        await sleep(PAUSE_MS);
        for (const { path } of snapshot.files) folders.add(dirname(path));
        first ??= snapshot.config.module.files[0]?.name;
        const isTyped = open.includes(typed) && kindOf(typed) === 'module';
        if (isTyped && snapshot.files.size > MANY_FILES) focus = dirname(typed);
        remarks = await checkRoot(workspace, snapshot, open, focus);
        // A module that its root no longer reaches is checked by itself.
        const lost = open.filter((path) => kindOf(path) === 'module' && !snapshot.configAt(dirname(path)));
        for (const [folder, own] of groupBy(lost, (path) => dirname(path)))
          remarks = [...remarks, ...(await checkRoot(workspace, await workspace.snapshot(folder), own))];
      }
    } catch (error) {
      remarks = [diagnosticOf(error, workspace.session)];
    }
    const placed = groupBy(
      remarks,
      ({ range }) =>
        (range?.file.name.startsWith('<') ? undefined : range && resolve(unit, range.file.name)) ?? first ?? unit,
    );
    const byPath = Array.from(
      placed,
      ([path, own]) => [path, own.slice(0, MOST_IN_A_FILE).map((one) => toProtocol(one, unit))] as const,
    );
    // A slice of a text would keep all of it alive.
    const found = structuredClone(byPath);
    if (focus === undefined) return { folders, byPath: new Map(found) };
    this.#reminders.set(
      unit,
      setTimeout(() => this.changed(unit), REST_MS),
    );
    const kept = [...(this.#verdicts.get(unit)?.byPath ?? [])].filter(([path]) => dirname(path) !== focus);
    return { folders, byPath: new Map([...kept, ...found.filter(([path]) => dirname(path) === focus)]) };
  }

  /** An open document that was just checked gets an answer even if nothing has changed. */
  #publish(checked: readonly string[]): void {
    const { connection, documents, uris } = this.#server;
    const verdicts = [...this.#verdicts.values()];
    const paths = new Set([
      ...checked,
      ...this.#published.keys(),
      ...verdicts.flatMap(({ byPath }) => [...byPath.keys()]),
    ]);
    for (const path of paths) {
      const all = verdicts.flatMap(({ byPath }) => byPath.get(path) ?? []);
      // A module that is called twice has each of its mistakes found twice.
      const diagnostics = Array.from(groupBy(all, identityOf).values(), ([one]) => one!);
      const text = JSON.stringify(diagnostics);
      if (text === (this.#published.get(path) ?? '[]') && !checked.includes(path)) continue;
      if (diagnostics.length > 0) this.#published.set(path, text);
      else this.#published.delete(path);
      const uri = uris.uri(path);
      void connection.sendDiagnostics({ uri, version: documents.get(uri)?.version, diagnostics });
    }
  }
}

/** The text may name the call, which differs each time. */
function identityOf({ code, range, message }: lsp.Diagnostic): string {
  return JSON.stringify([code, range, JSON.stringify(message).replace(/\bmodule\.\S+|\(.*?\)/g, '')]);
}

/** `root` is left out of the paths in its text. */
function toProtocol(
  { severity, code, summary, detail, range, values = [], isHint }: Remark,
  root: string,
): lsp.Diagnostic {
  const notes = values.map(({ traversal, statement }) => `${traversal} ${statement}`);
  const message = [detail ? `${summary}: ${detail}` : summary, ...notes].join('\n').replaceAll(root + sep, '');
  const level = severity === 'error' ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning;
  return {
    range: range && !range.file.name.startsWith('<') ? rangeOf(range) : FILE_START,
    severity: isHint ? DiagnosticSeverity.Hint : level,
    code,
    source: 'loam',
    message,
    ...(isHint && { tags: [DiagnosticTag.Unnecessary] }),
  };
}
