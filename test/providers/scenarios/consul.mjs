import { STORES } from '../../backends/servers/stores.ts';

export const volatile = /consul_acl_.*\.(id|accessor_id|policy_id)$/;

export async function start(site) {
  const { call, upstream } = await STORES.consul.start(site);
  const read = async () => (await call('kv/app/size?raw')).text();
  return { address: new URL(upstream).host, call, read };
}

export const files = ({ size = 1, prefix = 'app/', imports = false } = {}, { address }) => ({
  'main.tf': `
provider "consul" {
  address = "${address}"
  token   = "the-right-secret"
}
resource "consul_key_prefix" "app" {
  path_prefix = "${prefix}"
  subkeys     = { size = ${size}, json = jsonencode({ sizes = [1, ${size}] }), password = sensitive("hush-${size}") }
}
resource "consul_keys" "flags" {
  dynamic "key" {
    for_each = range(${size} + 1)
    content {
      path   = "flags/\${key.value}"
      value  = "on\\nsince ${size}"
      delete = true
    }
  }
}
data "consul_keys" "size" {
  depends_on = [consul_key_prefix.app]
  key {
    name = "size"
    path = "${prefix}size"
  }
}
resource "consul_node" "db" {
  name    = "db"
  address = "127.0.0.${size}"
}
resource "consul_service" "db" {
  name = "db"
  node = consul_node.db.name
  port = 5432
  tags = ["size-\${data.consul_keys.size.var.size}"]
}
resource "consul_acl_policy" "reader" {
  name  = "reader"
  rules = "key_prefix \\"${prefix}\\" { policy = \\"read\\" }"
}
`,
  'imports.tf': imports
    ? `
import {
  to = consul_key_prefix.found
  id = "found/"
}
resource "consul_key_prefix" "found" {
  path_prefix = "found/"
  subkeys     = { a = "b" }
}`
    : '',
});

const LAST = { size: 2, prefix: 'moved/', imports: true };

export const steps = [
  { name: 'create', served: '1' },
  {
    name: 'drift',
    flags: ['-refresh-only'],
    before: ({ call }) => call('kv/app/stray', { method: 'PUT', body: 'x' }),
    actions: {},
  },
  { name: 'update', settings: { size: 2 }, served: '2' },
  {
    name: 'import and replace',
    settings: LAST,
    before: ({ call }) => call('kv/found/a', { method: 'PUT', body: 'b' }),
    actions: {
      'data.consul_keys.size': 'read',
      'consul_acl_policy.reader': 'update',
      'consul_key_prefix.app': 'delete create',
      'consul_key_prefix.found': 'import',
      'consul_service.db': 'update',
    },
  },
  { name: 'destroy', settings: LAST, flags: ['-destroy'], served: '' },
];
