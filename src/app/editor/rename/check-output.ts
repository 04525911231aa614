// An output has readers that a rename cannot edit.
import { ALL_OUTPUTS } from '../names/reference-reader.ts';
import { mentions } from '../project/parsed-file.ts';
import { findScript, isWrapper } from './scripts.ts';
import { isRoot, occurrencesOf, placeOf, refuse, type Subject } from './subject.ts';

const OUTPUT_COMMAND = /\b(?:terraform|tofu|loam)(?: +-chdir=\S+)? +output (.*)/;
const OTHER_READERS = /\b(terraform_remote_state|tfe_outputs)\b/;

export function checkOutput(subject: Subject): void {
  const { workspace, survey, folder, name, newName } = subject;
  const [whole] = occurrencesOf(subject, ALL_OUTPUTS);
  if (whole)
    refuse(
      `At ${placeOf(subject, whole.range)} all the module's outputs are used as one value, so their names may matter there.`,
    );
  const wrapper = findScript(subject, (text, path) => isWrapper(path) && mentions(text, `outputs.${name}`));
  if (wrapper) refuse(`${placeOf(subject, wrapper)} may read the output, and loam does not edit that file.`);
  if (!isRoot(subject, folder)) return;
  const reads = (line: string): boolean => mentions(OUTPUT_COMMAND.exec(line)?.[1] ?? '', name);
  const script = findScript(subject, (text) => mentions(text, name) && text.split('\n').some(reads));
  if (script) refuse(`${placeOf(subject, script)} may read the output. Change ${name} to ${newName} there first.`);
  for (const [owner, paths] of survey.owned) {
    const texts = owner === folder ? [] : paths.map((path) => workspace.files.source(path)?.text ?? '');
    const at = texts.some((text) => OTHER_READERS.test(text)) ? texts.findIndex((text) => readsMember(text, name)) : -1;
    if (at >= 0)
      refuse(
        `${placeOf(subject, paths[at]!)} may read it from the state, where it keeps its old name until this module is applied. Add the new output beside it, apply, and then change its readers.`,
      );
  }
}

/** As `.name`, or as a string for an index or `lookup`. */
function readsMember(text: string, name: string): boolean {
  const withoutOwn = text.replace(/\b(var|local)\.[\w-]+|^(variable|output) .*/gm, '');
  return withoutOwn.includes(`"${name}"`) || mentions(withoutOwn.replaceAll('.', ' .'), `.${name}`);
}
