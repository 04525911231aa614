import { execFileSync } from 'node:child_process';
import { freePorts } from '../../backends/servers/processes.ts';
import { programPath } from '../../lab.ts';
import { writeFiles } from '../../support/project.mjs';
import { succeed } from '../../support/run.mjs';

const KEY = btoa('a key for the test zone');

export async function start(site) {
  const [port] = await freePorts(1);
  writeFiles(site.dir, {
    zone: '$TTL 60\n@ SOA ns admin 1 60 60 60 60\n@ NS ns\nns A 127.0.0.1\n',
    'named.conf': `
options { directory "${site.dir}"; pid-file none; session-keyfile none; recursion no; dnssec-validation no;
  listen-on port ${port} { 127.0.0.1; }; listen-on-v6 { none; }; };
controls { };
key "updates." { algorithm hmac-sha256; secret "${KEY}"; };
zone "example.test" { type primary; file "zone"; allow-update { key "updates."; }; };`,
  });
  site.start(programPath('named'), ['-g', '-n', '1', '-c', site.path('named.conf')]);
  const dig = (name) => succeed('dig', ['+short', '-p', `${port}`, '@127.0.0.1', `${name}.example.test`]);
  await site.until(() => dig('ns'));
  const update = (line) =>
    execFileSync('nsupdate', ['-y', `hmac-sha256:updates.:${KEY}`], {
      input: `server 127.0.0.1 ${port}\nzone example.test\nupdate ${line}\nsend\n`,
    });
  return { port, update, read: async () => (await dig('www')).split('\n').filter(Boolean).sort() };
}

export const files = ({ host = 2, ttl = 300, imports = false } = {}, { port }) => ({
  'main.tf': `
provider "dns" {
  update {
    server        = "127.0.0.1"
    port          = ${port}
    key_name      = "updates."
    key_algorithm = "hmac-sha256"
    key_secret    = "${KEY}"
  }
}
locals { zone = "example.test." }
resource "dns_a_record_set" "www" {
  zone      = local.zone
  name      = "www"
  addresses = ["192.0.2.1", "192.0.2.${host}"]
  ttl       = ${ttl}
}
resource "dns_aaaa_record_set" "www" {
  zone      = local.zone
  name      = "www"
  addresses = ["2001:db8::${host}"]
}
resource "dns_cname_record" "alias" {
  zone  = local.zone
  name  = "alias"
  cname = dns_a_record_set.www.id
}
resource "dns_mx_record_set" "mail" {
  zone = local.zone
  ttl  = ${ttl}
  dynamic "mx" {
    for_each = { 10 = dns_a_record_set.www.id, ${host} = "ns.\${local.zone}" }
    content {
      preference = mx.key
      exchange   = mx.value
    }
  }
}
resource "dns_txt_record_set" "proof" {
  zone = local.zone
  name = "proof"
  txt  = ["plain", sensitive("hush-${host}")]
}
`,
  'imports.tf': imports
    ? `
import {
  to = dns_txt_record_set.found
  id = "found.example.test."
}
resource "dns_txt_record_set" "found" {
  zone = local.zone
  name = "found"
  txt  = ["here"]
  ttl  = 60
}`
    : '',
});

const LAST = { host: 3, ttl: 600, imports: true };

export const steps = [
  { name: 'create', served: ['192.0.2.1', '192.0.2.2'] },
  {
    name: 'drift',
    before: ({ update }) => update('add www.example.test 300 A 192.0.2.99'),
    actions: { 'dns_a_record_set.www': 'update' },
    served: ['192.0.2.1', '192.0.2.2'],
  },
  { name: 'update', settings: { host: 3 }, served: ['192.0.2.1', '192.0.2.3'] },
  {
    name: 'import and replace',
    settings: LAST,
    before: ({ update }) => update('add found.example.test 60 TXT here'),
    actions: {
      'dns_a_record_set.www': 'delete create',
      'dns_cname_record.alias': 'update',
      'dns_mx_record_set.mail': 'delete create',
      'dns_txt_record_set.found': 'import',
    },
  },
  { name: 'destroy', settings: LAST, flags: ['-destroy'], served: [] },
];
