import { NativeBody, type NativeBlock } from '../../../language/hcl/index.ts';
import type { Config } from '../../../model/config/index.ts';
import { wholeRange } from '../names/declarations.ts';
import { Outlines } from '../names/outlines.ts';
import { moduleOfRun } from '../names/test-occurrences.ts';
import { standsAlone } from '../project/file-kinds.ts';
import { covers, type ParsedFile } from '../project/parsed-file.ts';
import type { Snapshot } from '../project/snapshot.ts';
import type { Workspace } from '../project/workspace.ts';

/** A file, with what is known around it. */
export interface Document {
  readonly file: ParsedFile;
  /** The folder of its module. */
  readonly owner: string;
  readonly outlines: Outlines;
  /** Both are undefined for a file that needs no module. */
  readonly snapshot: Snapshot | undefined;
  readonly config: Config | undefined;
}

export async function documentOf(workspace: Workspace, file: ParsedFile): Promise<Document> {
  const owner = workspace.ownerOf(file.path);
  const snapshot = standsAlone(file.kind) ? undefined : await workspace.snapshotFor(file.path);
  const outlines = new Outlines(workspace.files, snapshot);
  return { file, owner, outlines, snapshot, config: snapshot?.configAt(owner) };
}

/** Inside a test's run, names are those of the module that it runs. */
export function seenFrom(document: Document, top: NativeBlock | undefined): Document {
  const owner = document.file.kind === 'test' && top?.type === 'run' && moduleOfRun(top, document.owner);
  return owner ? { ...document, owner, config: document.snapshot?.configAt(owner) } : document;
}

/** Outermost first. A block's header counts as part of it. */
export function blocksAround(body: NativeBody | undefined, offset: number): NativeBlock[] {
  const block = body?.blocks.findLast((one) => covers(wholeRange(one), offset));
  return block ? [block, ...blocksAround(block.body, offset)] : [];
}
