import { queryObjects } from '../../app/query.ts';
import { printable } from '../../base/index.ts';
import type { Listing } from '../../core/engine/index.ts';
import { isSecret, plainJson, stringifyJson, transform, Value, type Json } from '../../language/values/index.ts';
import { defineCommand } from '../command.ts';
import { INPUT, VARS, WARN } from '../flag-groups.ts';
import { switchFlag, textFlag } from '../flags.ts';
import { openRoot } from '../open-root.ts';
import type { Ui } from '../ui.ts';

export const command = defineCommand({
  description:
    'Asks the providers which objects exist, as the list blocks in .tfquery.hcl files describe. It changes nothing.',
  jsonStream: true,
  flags: {
    'generate-config-out': textFlag(
      'FILE',
      'Write a resource block and an import block for each object to this new file.',
    ),
    json: switchFlag('Print a stream of JSON messages.'),
    ...VARS,
    ...INPUT,
    ...WARN,
  },
  async run(caller) {
    const { flags, ui } = caller;
    const listings = await queryObjects(openRoot(caller), flags['generate-config-out'] || undefined);
    if (!listings) return;
    for (const listing of listings) (ui.isJsonStream ? emitListing : printListing)(listing, ui);
    const empty = listings.filter(({ found }) => found.length === 0).map(({ addr }) => addr.id);
    if (empty.length > 0)
      ui.print(ui.colors.yellow(`Warning: list block(s) [${printable(empty.join(', '))}] returned 0 results.\n`));
  },
});

function printListing({ addr, found }: Listing, ui: Ui): void {
  const text = (value: Value): string =>
    value.kind === 'string' && !value.isNull ? value.asString() : stringifyJson(plainJson(value));
  const identities = found.map(({ identity }) =>
    Array.from(identity.entries(), ([name, value]) => `${name}=${text(value)}`).join(','),
  );
  const width = identities.reduce((widest, { length }) => Math.max(widest, length), 0);
  for (const [index, { displayName }] of found.entries())
    ui.print(printable(`${addr.id}   ${identities[index]!.padEnd(width)}   ${displayName}`));
  if (found.length > 0) ui.print();
}

function emitListing({ addr, config, identityVersion, found }: Listing, ui: Ui): void {
  const about = { address: addr.id, resource_type: addr.resource.type };
  const emit = (type: string, message: string, fields: Record<string, Json | undefined>): void =>
    ui.emit(type, `${addr.id}: ${message}`, { [type]: { ...about, ...fields } });
  const isConfigured = [...config.entries()].some(
    ([, value]) => !value.isNull && !(value.isSequence && value.length === 0),
  );
  emit('list_start', 'Starting query...', { input_config: isConfigured ? withoutSecrets(config) : undefined });
  for (const { displayName, identity, state, generated } of found) {
    emit('list_resource_found', 'Result found', {
      display_name: displayName,
      identity: plainJson(identity),
      identity_version: identityVersion,
      resource_object: state && withoutSecrets(state),
      config: generated?.resource,
      import_config: generated?.import,
    });
  }
  emit('list_complete', 'List complete', { total: found.length });
}

/** Streams end up in logs, so a secret is null here. */
function withoutSecrets(value: Value): Json {
  return plainJson(transform(value, (_, part) => (isSecret(part) ? Value.null(part.type) : part)).unmarkedDeep());
}
