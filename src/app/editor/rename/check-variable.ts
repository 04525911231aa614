// A root module's variables are also set from outside its files. If that is missed, a default takes over in silence.
import { basename, dirname, relative } from 'node:path';
import { forwardSlashes } from '../../../adapters/install/index.ts';
import { isWithin } from '../../../system/files/index.ts';
import { attributesOf } from '../names/declarations.ts';
import type { Occurrence } from '../names/reference-reader.ts';
import { kindOf } from '../project/file-kinds.ts';
import { argumentOf } from '../project/module-calls.ts';
import { mentions } from '../project/parsed-file.ts';
import { findScript, isWrapper, scriptText } from './scripts.ts';
import { isRoot, placeOf, refuse, type Subject } from './subject.ts';

const SAMPLE_OR_BACKUP = /([._-](example|sample|bak|orig|sw[op])|~)$/i;
const VAR_FILE = /var[-_]?file/i;
const PIPELINE_VARIABLE = /"TF_VAR_([\w-]+)"|^[ \t]*TF_VAR_([\w-]+)[ \t]*=/gm;

export function checkVariable(subject: Subject, renamed: readonly Occurrence[]): void {
  const { workspace, survey, outlines, folder, id, name, newName } = subject;
  const names = [name, newName];
  const named = (text: string): boolean => names.some((one) => mentions(text, one));
  const wrapper = findScript(subject, (text, path) => isWrapper(path) && named(text));
  if (wrapper) refuse(`${placeOf(subject, wrapper)} may set the variable, and loam does not edit that file.`);
  if (!isRoot(subject, folder)) return;

  const inEnvironment = names.find((one) => workspace.session.env[`TF_VAR_${one}`] !== undefined);
  if (inEnvironment) refuse(`The environment sets TF_VAR_${inEnvironment}.`);
  // A command may be spread over lines, or be built from a list.
  const sets = (text: string): boolean =>
    names.some((one) => mentions(text, `TF_VAR_${one}`) || (/-var(?![\w-])/.test(text) && assigns(text, one)));
  const [options] =
    Object.entries(workspace.session.env).find(([key, text = '']) => key.startsWith('TF_CLI_ARGS') && sets(text)) ?? [];
  if (options) refuse(`The environment sets the variable in ${options}.`);
  const script = findScript(subject, sets);
  if (script)
    refuse(`${placeOf(subject, script)} sets the variable with TF_VAR_ or -var, and loam does not edit that file.`);
  const workflow = findScript(subject, (text, path) => /\.ya?ml$/.test(path) && hasVariableLine(text, name));
  if (workflow) refuse(`${placeOf(subject, workflow)} may set the variable. Change ${name} to ${newName} there first.`);
  // Another module may set up the pipeline that runs this one. Its descriptions do not count.
  const setsInPipeline = (path: string): boolean =>
    Array.from((workspace.files.source(path)?.text ?? '').matchAll(PIPELINE_VARIABLE)).some(
      ([, quoted, bare]) => (quoted ?? bare) === name,
    );
  const pipeline = [...survey.owned.values()].flat().find(setsInPipeline);
  if (pipeline)
    refuse(`${placeOf(subject, pipeline)} sets TF_VAR_${name}. Change it to TF_VAR_${newName} there first.`);
  const hasDefault = outlines
    .of(folder)
    .get(id)!
    .some(({ block }) => argumentOf(block!.body, 'default'));
  if (hasDefault && ['cloud', 'remote'].includes(workspace.backendOf(folder) ?? ''))
    refuse('The remote workspace may set the variable, and its default would then take over without a word.');

  const setIn = (path: string): string | undefined => {
    const file =
      kindOf(path) === 'variables' && named(workspace.files.source(path)?.text ?? '') && workspace.files.parsed(path);
    return file ? attributesOf(file.body).find((one) => names.includes(one.name))?.name : undefined;
  };
  const isStray = (path: string, owner?: string): boolean => {
    const set = owner === folder ? undefined : setIn(path);
    if (set === undefined) return false;
    // A file in a subfolder is its module's own, unless this module lies under that one too.
    return !owner || !outlines.of(owner).has(`var.${set}`) || (dirname(path) !== owner && isWithin(owner, folder));
  };
  const stray =
    survey.others.find((path) => isStray(path)) ??
    [...survey.owned].flatMap(([owner, paths]) => paths.filter((path) => isStray(path, owner)))[0];
  if (stray) refuse(`${placeOf(subject, stray)} sets that name, and it is not clear for which module.`);

  checkSharedFiles(subject, renamed);
  checkOtherFiles(subject);
}

/** `-var-file` takes a file of any name, such as `prod.json`. Only its keys, or a command, tell what it is for. */
function checkOtherFiles(subject: Subject): void {
  const { workspace, survey, outlines, folder, id, name, newName } = subject;
  const moduleAround = (dir: string): string | undefined =>
    survey.owned.has(dir) ? dir : dir === dirname(dir) ? undefined : moduleAround(dirname(dir));
  const commands = survey.others.map((path) => scriptText(subject, path) ?? '').filter((text) => VAR_FILE.test(text));
  const given = new Set(commands.flatMap((text) => text.split(/[^\p{L}\p{N}_.+@-]+/u)));
  const found = survey.others.find((path) => {
    if (kindOf(path) || SAMPLE_OR_BACKUP.test(path)) return false;
    // A name may have spaces in it.
    const isGiven = given.has(basename(path).split(' ').at(-1)!);
    const text = isGiven && /\.(txt|json)$/.test(path) ? workspace.files.source(path)?.text : scriptText(subject, path);
    if (!mentions(text ?? '', name)) return false;
    const owner = moduleAround(dirname(path));
    if (owner && !isWithin(owner, folder) && outlines.of(owner).has(id)) return false;
    // A template of a variable file need not parse.
    if (basename(path).includes('.tfvars')) return true;
    const { body, syntaxErrors } = workspace.files.parsed(path)!;
    const keys = syntaxErrors.length > 0 ? [] : attributesOf(body).map((one) => one.name);
    if (!keys.includes(name)) return false;
    return isGiven || 2 * keys.filter((key) => outlines.of(folder).has(`var.${key}`)).length > keys.length;
  });
  if (found)
    refuse(
      `${placeOf(subject, found)} may be given with -var-file, and loam does not edit that file. Change ${name} to ${newName} there first.`,
    );
}

/** A variable file that is not read by itself may be given to another root module too. */
function checkSharedFiles(subject: Subject, renamed: readonly Occurrence[]): void {
  const { survey, outlines, folder, id } = subject;
  if (!renamed.some(({ range }) => kindOf(range.file.name) === 'variables')) return;
  const rivals = [...survey.owned.keys()].filter(
    (other) => other !== folder && isRoot(subject, other) && outlines.of(other).has(id),
  );
  for (const { range } of rivals.length > 0 ? renamed : []) {
    const path = range.file.name;
    if (kindOf(path) !== 'variables') continue;
    const below = dirname(path) === folder ? undefined : rivals.find((other) => isWithin(folder, other));
    if (below)
      refuse(`${placeOf(subject, range)} may serve ${placeOf(subject, below)} too, which has a variable of that name.`);
    const spellings = rivals.map((other) => forwardSlashes(relative(other, path)));
    const script = findScript(subject, (text) => spellings.some((spelling) => text.includes(spelling)));
    if (script)
      refuse(`${placeOf(subject, range)} may serve another module too, since ${placeOf(subject, script)} names it.`);
  }
}

function assigns(text: string, name: string): boolean {
  return text
    .split('=')
    .slice(0, -1)
    .some((part) => part.endsWith(name) && mentions(part.slice(-name.length - 1), name));
}

/** Some actions take the text of a variable file as their `variables` input. */
function hasVariableLine(text: string, name: string): boolean {
  const blocks = Array.from(text.matchAll(/^( *)variables: *(.*(?:\r?\n(?:\1 .*)?)*)/gm), (match) => match[2]!);
  return blocks.some((block) => block.split('\n').some((line) => /^\s*([\w-]+)\s*=/.exec(line)?.[1] === name));
}
