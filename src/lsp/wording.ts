// The text of hovers, hints and details.
import type * as lsp from 'vscode-languageserver/node';
import type { Hover } from '../app/editor/assist/hover.ts';
import type { ArgumentShape } from '../app/editor/assist/shape.ts';
import { plural } from '../base/index.ts';
import type { Signature } from '../language/functions/index.ts';
import { constraintName, isSecret, type Parameter, type Value } from '../language/values/index.ts';
import type { Documentation } from '../model/schema/index.ts';
import { valueText } from '../views/index.ts';

const MOST_VALUES = 5;
const LONGEST_VALUE = 2000;
const LONGEST_HINT = 60;

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** A description may come from the repository, and an image in it would be fetched. */
function escaped(text: string): string {
  return text.replace(/[\\`*_[\]<>!#|~&]/g, '\\$&');
}

function fenced(code: string): string {
  const fence = '`'.repeat((code.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), 3));
  return `${fence}hcl\n${code}\n${fence}`;
}

/** Only a provider's descriptions are Markdown. */
export function documentation({ description = '', markdown }: Documentation, isMarkdown: boolean): lsp.MarkupContent {
  return {
    kind: isMarkdown ? 'markdown' : 'plaintext',
    value: isMarkdown && !markdown ? escaped(description) : description,
  };
}

export function argumentDetail({ type, required, optional, sensitive, writeOnly, deprecated }: ArgumentShape): string {
  const traits = { required, 'read-only': !required && !optional, sensitive, 'write-only': writeOnly, deprecated };
  return [constraintName(type), ...Object.entries(traits).flatMap(([word, holds]) => (holds ? word : []))].join(', ');
}

export function parameterLabels({ params, variadic }: Signature): string[] {
  const label = ({ name, type }: Parameter): string => `${name} ${constraintName(type)}`;
  return [...params.map(label), ...(variadic ? [`…${label(variadic)}`] : [])];
}

export function signatureLabel(name: string, signature: Signature): string {
  return `${name}(${parameterLabels(signature).join(', ')}) ${constraintName(signature.returnType)}`;
}

export function instancesText(counts: readonly (number | undefined)[]): string {
  const known = counts.filter((count) => count !== undefined).sort((a, b) => a - b);
  if (known.length < counts.length) return 'The number of instances is not known before a plan.';
  return known.length === 1 ? plural(known[0]!, 'instance') : `${known[0]} to ${known.at(-1)} instances`;
}

export function hintText(values: readonly Value[]): string {
  const oneLine = (value: Value): string =>
    valueText(value)
      .slice(0, LONGEST_VALUE)
      .replace(/,?\n\s*(?=[\]}])|(?<=[[{])\n\s*/g, '')
      .replace(/,?\n\s*/g, ', ');
  return `= ${cut(values.map(oneLine).join(' | '), LONGEST_HINT)}`;
}

export function hoverText(hover: Hover, isMarkdown: boolean): lsp.MarkupContent {
  const { name, about, argument, signature, values = [], instanceCounts } = hover;
  const [code, prose] = isMarkdown ? [fenced, escaped] : [String, String];
  const title = signature ? signatureLabel(name!, signature) : name;
  const described = signature ?? about;
  const shown = values
    .slice(0, MOST_VALUES)
    .map((value) =>
      value.isKnown || isSecret(value)
        ? code(cut(valueText(value), LONGEST_VALUE))
        : prose(`Not known before a plan (${constraintName(value.type)}).`),
    );
  const parts = [
    title && code(title),
    argument && prose(argumentDetail(argument)),
    described && documentation(described, isMarkdown).value,
    instanceCounts && instancesText(instanceCounts),
    values.length > 1 && `Its instances have ${values.length} different values:`,
    ...shown,
  ];
  return { kind: isMarkdown ? 'markdown' : 'plaintext', value: parts.filter(Boolean).join('\n\n') };
}
