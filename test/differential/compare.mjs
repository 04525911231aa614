// Runs an edit sequence with loam and with Terraform. Both start each step from the same state, and take turns to provide it.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { run, succeed } from '../support/run.mjs';
import { brokenOrders } from './order.mjs';
import { editSequence } from './projects.mjs';

const STEPS = 4;
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** `difference` describes the first one. `deliberate` names those that docs/compatibility.md lists. */
export async function compareSequence(loam, seed, { keep = false } = {}) {
  const root = mkdtempSync(join(tmpdir(), `differential-${seed}-`));
  const result = { seed, root, steps: 0, operations: 0, deliberate: [], difference: undefined };
  let state;
  for (const [index, step] of editSequence(seed, STEPS).entries()) {
    const theirs = await observe('terraform', join(root, `${index}-terraform`), step, state);
    const ours = await observe(loam, join(root, `${index}-loam`), step, state);
    const found = firstDifference(theirs, ours);
    const excuse = found && deliberateDifference(found, theirs, ours, step, state);
    const difference = excuse ? undefined : found;
    if (excuse) result.deliberate.push(excuse);
    if (difference) {
      result.difference = `step ${index} ${step.flags.join(' ')}: ${difference}`;
      break;
    }
    result.steps++;
    result.operations += ours.events?.filter(({ type }) => type === 'apply_start').length ?? 0;
    state = (excuse || (seed + index) % 2 ? ours : theirs).stateText ?? state;
  }
  if (!keep || !result.difference) rmSync(root, { recursive: true });
  return result;
}

async function observe(tool, cwd, { files, flags }, before) {
  for (const [name, text] of Object.entries({ ...files, ...(before && { 'terraform.tfstate': before }) })) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  if (files['main.tf'].includes('module "')) await succeed(tool, ['get'], { cwd });
  const planning = await run(tool, ['plan', '-json', '-out=plan', ...flags], { cwd });
  const planErrors = errorsIn(messagesOf(planning));
  if (planning.code !== 0) return { planErrors };
  const plan = JSON.parse(await succeed(tool, ['show', '-json', 'plan'], { cwd }));
  const graph = tool === 'terraform' ? (await run(tool, ['graph', '-plan=plan'], { cwd })).stdout : undefined;
  const events = messagesOf(await run(tool, ['apply', '-json', 'plan'], { cwd }));
  const path = join(cwd, 'terraform.tfstate');
  const stateText = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  return {
    planErrors,
    plan: planFacts(plan),
    applyErrors: errorsIn(events),
    state: stateFacts(stateText),
    stateText,
    events,
    graph,
  };
}

function messagesOf({ stdout }) {
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

function errorsIn(messages) {
  const errors = messages.filter(({ diagnostic }) => diagnostic?.severity === 'error');
  return [...new Set(errors.map(({ diagnostic }) => diagnostic.summary.replace(/^Cycle:.*/s, 'Cycle')))].sort();
}

function planFacts({ resource_changes = [], resource_drift = [], output_changes = {}, applyable, complete }) {
  const byAddress = (changes) =>
    Object.fromEntries(changes.map((change) => [`${change.address} ${change.deposed ?? ''}`, change]));
  return {
    changes: byAddress(resource_changes),
    drift: byAddress(resource_drift),
    output_changes,
    applyable,
    complete,
  };
}

/** Ids are random, so each is named after the object that has it. */
function stateFacts(text) {
  const { resources = [], outputs = {} } = JSON.parse(text ?? '{}');
  const objects = resources.flatMap(({ module = '', name, instances }) =>
    instances.map((object) => [
      `${module}.${name}[${object.index_key}]${object.deposed ? ' deposed' : ''}`,
      { ...object, deposed: undefined },
    ]),
  );
  const names = new Map(objects.map(([address, { attributes }]) => [attributes.id, address.replaceAll('"', '')]));
  const named = (json) => JSON.stringify(json).replace(UUID, (id) => names.get(id) ?? 'gone');
  const groups = {};
  for (const [address, object] of objects) (groups[address] ??= []).push(named(object));
  const sorted = Object.entries(groups).map(([address, group]) => [
    address,
    group.sort().map((one) => JSON.parse(one)),
  ]);

  return { objects: Object.fromEntries(sorted), outputs: JSON.parse(named(outputs)) };
}

/** See docs/compatibility.md. */
function deliberateDifference(found, theirs, ours, { files, flags }, before) {
  const target = flags.find((flag) => flag.startsWith('-target='))?.slice('-target='.length);
  const extra = Object.entries(theirs.plan?.changes ?? {}).filter(([key]) => ours.plan && !(key in ours.plan.changes));
  const isUnnamedOrphan = ([, { address, action_reason }]) =>
    action_reason === 'delete_because_no_module' && !address.startsWith(target);
  const deposed = ({ state }) => Object.keys(state?.objects ?? {}).filter((name) => name.endsWith(' deposed')).length;
  const reasons = {
    'Terraform finds a cycle': [...theirs.planErrors, ...(theirs.applyErrors ?? [])].includes('Cycle') && ours.plan,
    'a destroy keeps a removed object': flags.includes('-destroy') && files['main.tf'].includes('destroy = false }'),
    'Terraform cannot refresh past a missing instance':
      flags.includes('-refresh-only') && theirs.planErrors.includes('Invalid index'),
    'Terraform unmarks an ignored secret when it replaces':
      /after_sensitive\.input: Terraform has undefined/.test(found) && files['main.tf'].includes('[input]'),
    'a destroy shows the stored output':
      flags.includes('-destroy') && found.startsWith('plan.output_changes.last.before'),
    'a targeted destroy keeps the stored output':
      flags.includes('-destroy') &&
      target &&
      found.startsWith('state.outputs.last') &&
      isDeepStrictEqual(ours.state.outputs, stateFacts(before).outputs),
    'Terraform works out an output from some targeted instances':
      target?.endsWith(']') &&
      /^(state.outputs|plan.output_changes)/.test(found) &&
      !ours.plan.output_changes.last?.after,
    'Terraform skips a planned delete under -target': target && theirs.applyErrors?.length === 0 && leftOver(theirs),
    'Terraform would apply a refresh or a destroy that changes nothing':
      (flags.includes('-refresh-only') || flags.includes('-destroy')) &&
      !firstDifference(theirs, { ...ours, plan: { ...ours.plan, applyable: true } }),
    'an import that is replaced at once keeps its flag':
      /deposed\.\d+\.create_before_destroy: Terraform has undefined/.test(found) &&
      files['main.tf'].includes('import {'),
    'an import whose replacement fails keeps its dependencies':
      ours.applyErrors?.length > 0 &&
      Object.values(ours.plan.changes).some(
        ({ name, change }) =>
          change.importing && new RegExp(`\\.${name}\\[.*\\.dependencies: Terraform has undefined`).test(found),
      ),
    'a destroy that fails keeps the data sources':
      flags.includes('-destroy') &&
      ours.applyErrors?.length > 0 &&
      /^state\.objects.*: Terraform has undefined, loam .*"backend":"local"/.test(found),
    'a module gains or loses a count': hasRekeyedModule(files['main.tf'], before),
    'Terraform deletes an orphan that -target does not name':
      target && extra.length > 0 && extra.every(isUnnamedOrphan),
    'Terraform leaves a deposed object under -target':
      target && theirs.applyErrors?.length === 0 && deposed(theirs) > deposed(ours),
  };
  return Object.keys(reasons).find((reason) => reasons[reason]);
}

function leftOver({ plan, events }) {
  const deleted = new Set(events.filter(({ hook }) => hook?.action === 'delete').map(({ hook }) => hook.resource.addr));
  return Object.values(plan.changes).some(
    ({ address, change }) => change.actions.includes('delete') && !deleted.has(address),
  );
}

function hasRekeyedModule(text, stateText) {
  return JSON.parse(stateText ?? '{"resources":[]}').resources.some(({ module }) => {
    const [, name, key] = /^module\.(\w+)(\[0\])?$/.exec(module) ?? [];
    const argument = new RegExp(`module "${name}" {\\n.*\\n  (\\w+)`).exec(text)?.[1];
    return argument === (key ? 'input' : 'count');
  });
}

function firstDifference(theirs, ours) {
  for (const part of ['planErrors', 'plan', 'applyErrors', 'state']) {
    const found = differenceAt(part, theirs[part], ours[part]);
    if (found) return found;
  }
  return theirs.graph && brokenOrders(theirs.graph, ours.events)[0];
}

function differenceAt(path, theirs, ours) {
  if (isDeepStrictEqual(theirs, ours)) return undefined;
  if (!theirs || !ours || typeof theirs !== 'object' || typeof ours !== 'object' || path.endsWith('Errors')) {
    return `${path}: Terraform has ${JSON.stringify(theirs)}, loam ${JSON.stringify(ours)}`;
  }
  const keys = [...new Set([...Object.keys(theirs), ...Object.keys(ours)])];
  return keys.map((key) => differenceAt(`${path}.${key}`, theirs[key], ours[key])).find(Boolean);
}
