import { freePorts } from '../../backends/servers/processes.ts';

const TOKEN = 'fleeting-root';

export const volatile = /\.(accessor|client_token|lease_started|created_time|uuid)$|vault_token\..*\.id$/;

export async function start(site) {
  const [port] = await freePorts(1);
  const address = `http://127.0.0.1:${port}`;
  const flags = ['-dev', '-dev-no-store-token', `-dev-root-token-id=${TOKEN}`, `-dev-listen-address=127.0.0.1:${port}`];
  site.start('vault', ['server', ...flags], { env: { PATH: process.env.PATH, HOME: site.dir } });
  async function send(method, path, json) {
    const init = { method, headers: { 'x-vault-token': TOKEN }, body: JSON.stringify(json) };
    const response = await fetch(`${address}/v1/${path}`, init);
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response;
  }
  await site.until(() => send('GET', 'sys/mounts/secret'));
  const read = async () => (await (await send('GET', 'apps/data/copy')).json()).data.data;
  return { address, send, read, env: { TF_VAR_token: TOKEN, TF_VAR_password: 'fleeting-password' } };
}

export const files = ({ version = 1, name = 'plain', imports = false } = {}, { address }) => ({
  'main.tf': `
variable "token" { ephemeral = true }
variable "password" { ephemeral = true }
provider "vault" {
  address = "${address}"
  token   = var.token
}
resource "vault_mount" "apps" {
  path        = "apps"
  type        = "kv"
  options     = { version = "2" }
  description = "Version ${version}"
}
resource "vault_policy" "writer" {
  name   = "writer"
  policy = <<-END
    path "\${vault_mount.apps.path}/*" {
      capabilities = ["create", "read", "update", "delete"]
    }
  END
}
resource "vault_kv_secret_v2" "source" {
  mount                = vault_mount.apps.path
  name                 = "source"
  data_json_wo         = jsonencode({ password = "\${var.password}-${version}" })
  data_json_wo_version = ${version}
}
ephemeral "vault_kv_secret_v2" "source" {
  mount    = vault_mount.apps.path
  mount_id = vault_mount.apps.id
  name     = vault_kv_secret_v2.source.name
}

resource "vault_token" "writer" {
  policies  = [vault_policy.writer.name]
  no_parent = true
}
provider "vault" {
  alias            = "writer"
  address          = "${address}"
  token            = vault_token.writer.client_token
  skip_child_token = true
}
resource "vault_kv_secret_v2" "copy" {
  provider             = vault.writer
  mount                = vault_mount.apps.path
  name                 = "copy"
  data_json_wo         = jsonencode({ copied = ephemeral.vault_kv_secret_v2.source.data.password })
  data_json_wo_version = ${version}
}
resource "vault_kv_secret_v2" "plain" {
  mount     = vault_mount.apps.path
  name      = "${name}"
  data_json = jsonencode({ password = "hush-${version}" })
}
output "plain" {
  value     = vault_kv_secret_v2.plain.data_json
  sensitive = true
}
`,
  'imports.tf': imports
    ? `
import {
  to = vault_kv_secret_v2.found
  id = "apps/data/found"
}
resource "vault_kv_secret_v2" "found" {
  mount     = vault_mount.apps.path
  name      = "found"
  data_json = jsonencode({ password = "hush-found" })
}`
    : '',
});

const LAST = { version: 2, name: 'renamed', imports: true };

export const steps = [
  {
    name: 'create',
    rounds: [['vault_token.writer', 'vault_kv_secret_v2.source', 'vault_kv_secret_v2.plain']],
    served: { copied: 'fleeting-password-1' },
  },
  {
    name: 'drift and update',
    settings: { version: 2 },
    async before({ send }) {
      await send('POST', 'apps/data/plain', { data: { password: 'hush-drift' } });
      await send('POST', 'sys/mounts/apps/tune', { description: 'Edited' });
    },
    actions: {
      'vault_mount.apps': 'update',
      'vault_kv_secret_v2.source': 'update',
      'vault_kv_secret_v2.copy': 'update',
      'vault_kv_secret_v2.plain': 'update',
    },
    served: { copied: 'fleeting-password-2' },
  },
  {
    name: 'import and replace',
    settings: LAST,
    flags: ['-replace=vault_kv_secret_v2.copy'],
    before: ({ send }) => send('POST', 'apps/data/found', { data: { password: 'hush-found' } }),
    actions: {
      'vault_kv_secret_v2.found': 'import update',
      'vault_kv_secret_v2.copy': 'delete create',
      'vault_kv_secret_v2.plain': 'delete create',
    },
    served: { copied: 'fleeting-password-2' },
  },
  { name: 'destroy', settings: LAST, flags: ['-destroy'] },
];
