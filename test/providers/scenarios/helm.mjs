import { STORES } from '../../backends/servers/stores.ts';

const MAP = '/api/v1/namespaces/default/configmaps';

export const volatile = /\.(first|last)_deployed$/;

export async function start(site) {
  const { call, host, cert } = await STORES.kubernetes.start(site);
  const read = async () => JSON.parse((await call(`${MAP}/web`)).body).data;
  return { host, cert, call, read, env: { TF_VAR_key: 'fleeting-key' } };
}

export const files = ({ version = 1, adopts = false } = {}, { host, cert }) => ({
  'chart/Chart.yaml': `apiVersion: v2\nname: site\nversion: 0.${version}.0\n`,
  'chart/templates/map.yaml': `apiVersion: v1
kind: ConfigMap
metadata: { name: "{{ .Release.Name }}" }
data: { size: "{{ .Values.size }}", password: "{{ .Values.password }}", key: "{{ .Values.key }}" }
`,
  'main.tf': `
variable "key" { ephemeral = true }
resource "terraform_data" "cluster" { input = "${host}" }
provider "helm" {
  kubernetes = {
    host                   = terraform_data.cluster.output
    cluster_ca_certificate = file("${cert}")
    token                  = "the-right-secret"
  }
}
resource "helm_release" "web" {
  name            = "web"
  chart           = "./chart"
  values          = [yamlencode({ colour = "blue", list = [${version}] })]
  set             = [{ name = "size", value = ${version} }]
  set_sensitive   = [{ name = "password", value = "hush-${version}" }]
  set_wo          = [{ name = "key", value = "\${var.key}-${version}" }]
  set_wo_revision = ${version}
}
${
  adopts
    ? `
removed {
  from = helm_release.side
  lifecycle { destroy = false }
}
import {
  to = helm_release.found
  id = "default/side"
}`
    : ''
}
resource "helm_release" "${adopts ? 'found' : 'side'}" {
  name   = "side"
  chart  = "./chart"
  values = [yamlencode({ password = sensitive("hush") })]
}
output "revision" { value = helm_release.web.metadata.revision }
`,
});

const served = (size) => ({ size, password: `hush-${size}`, key: `fleeting-key-${size}` });
const LAST = { version: 2, adopts: true };

export const steps = [
  { name: 'create', rounds: [['terraform_data.cluster']], served: served('1') },
  {
    name: 'drift and update',
    settings: { version: 2 },
    async before({ call }) {
      await call('/api/v1/namespaces/default/secrets/sh.helm.release.v1.side.v1', { method: 'DELETE' });
    },
    actions: { 'helm_release.web': 'update', 'helm_release.side': 'create' },
    served: served('2'),
  },
  {
    name: 'import and replace',
    settings: LAST,
    flags: ['-replace=helm_release.web'],
    actions: {
      'helm_release.web': 'delete create',
      'helm_release.side': 'forget',
      'helm_release.found': 'import update',
    },
    served: served('2'),
  },
  { name: 'destroy', settings: LAST, flags: ['-destroy'] },
];
