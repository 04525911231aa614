import { STORES } from '../../backends/servers/stores.ts';

const CORE = '/api/v1/namespaces/default';
const WIDGETS = '/apis/example.com/v1/namespaces/default/widgets';

export const volatile = /\.(uid|resource_version)$/;

export async function start(site) {
  const { call, host, cert } = await STORES.kubernetes.start(site);
  async function send(method, path, body) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { 'content-type': type };
    const response = await call(path, { method, headers, body: body && JSON.stringify(body) });
    if (response.status >= 300) throw new Error(`${method} ${path}: ${response.status}`);
  }
  return { host, cert, send };
}

export const files = ({ size = 1, extra = '{}', name = 'settings', imports = false } = {}, { host, cert }) => ({
  'main.tf': `
terraform {
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes" }
  }
}
resource "terraform_data" "cluster" { input = "${host}" }
provider "kubernetes" {
  host                   = terraform_data.cluster.output
  cluster_ca_certificate = file("${cert}")
  token                  = "the-right-secret"
}

resource "kubernetes_manifest" "definition" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "widgets.example.com" }
    spec = {
      group = "example.com"
      scope = "Namespaced"
      names = { kind = "Widget", plural = "widgets" }
      versions = [{
        name = "v1", served = true, storage = true
        schema = { openAPIV3Schema = { type = "object", properties = { spec = { type = "object", properties = {
          size  = { type = "integer" }
          ratio = { type = "number" }
          owner = { type = "string" }
          ports = { type = "array", items = { x-kubernetes-int-or-string = true } }
          extra = { type = "object", x-kubernetes-preserve-unknown-fields = true }
        } } } } }
      }]
    }
  }
}
resource "terraform_data" "revision" { input = "r${size}" }
resource "kubernetes_manifest" "widget" {
  depends_on = [kubernetes_manifest.definition]
  field_manager { force_conflicts = true }
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Widget"
    metadata   = { name = "${name}", namespace = "default" }
    spec = {
      size  = ${size}
      ratio = 0.1
      owner = terraform_data.revision.output
      ports = [80, "http"]
      extra = merge({ list = [1, "two", { three = true }] }, ${extra})
    }
  }
}
resource "kubernetes_manifest" "key" {
  field_manager { force_conflicts = true }
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "key", namespace = "default" }
    data       = { key = base64encode(sensitive("hush-${size}")) }
  }
}
resource "kubernetes_config_map_v1" "settings" {
  metadata { name = "${name}" }
  data = {
    size = ${size}
    "pod.yaml" = provider::kubernetes::manifest_encode({
      apiVersion = "v1"
      kind       = "Pod"
      metadata   = { name = "p", labels = { revision = terraform_data.revision.output } }
    })
  }
}
resource "kubernetes_secret_v1" "login" {
  metadata { name = "login" }
  data = { password = "hush-${size}" }
}
resource "kubernetes_deployment_v1" "web" {
  wait_for_rollout = false
  metadata { name = "web" }
  spec {
    replicas = ${size}
    selector { match_labels = { app = "web" } }
    template {
      metadata { labels = { app = "web" } }
      spec {
        container {
          name  = "web"
          image = "web:${size}"
          resources { limits = { cpu = "0.5" } }
          env {
            name  = "PASSWORD"
            value = kubernetes_secret_v1.login.data.password
          }
          env {
            name  = "SETTINGS"
            value = kubernetes_config_map_v1.settings.metadata[0].name
          }
        }
      }
    }
  }
}
output "spec" { value = kubernetes_manifest.widget.object.spec }
output "pod" { value = provider::kubernetes::manifest_decode(kubernetes_config_map_v1.settings.data["pod.yaml"]) }
`,
  'imports.tf': imports
    ? `
import {
  to = kubernetes_manifest.found
  id = "apiVersion=example.com/v1,kind=Widget,namespace=default,name=found"
}
resource "kubernetes_manifest" "found" {
  depends_on = [kubernetes_manifest.definition]
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Widget"
    metadata   = { name = "found", namespace = "default" }
    spec       = { size = 7 }
  }
}
import {
  to       = kubernetes_config_map_v1.found
  identity = { api_version = "v1", kind = "ConfigMap", namespace = "default", name = "found" }
}
resource "kubernetes_config_map_v1" "found" {
  metadata { name = "found" }
  data = { a = "b" }
}`
    : '',
});

const UPDATED = { size: 2, extra: '{ more = { deep = ["x"] } }' };
const LAST = { ...UPDATED, imports: true, name: 'renamed' };

export const steps = [
  {
    name: 'create',
    rounds: [['terraform_data.cluster'], ['kubernetes_manifest.definition', 'kubernetes_deployment_v1.web']],
  },
  {
    name: 'drift and update',
    settings: UPDATED,
    async before({ send }) {
      await send('PATCH', `${WIDGETS}/settings`, { spec: { size: 9, ratio: 2.5 } });
      await send('PATCH', `${CORE}/secrets/login`, { stringData: { password: 'hush-drift' } });
      await send('PATCH', `${CORE}/secrets/key`, { stringData: { key: 'hush-drift' } });
      await send('DELETE', `${CORE}/configmaps/settings`);
    },
    actions: {
      'terraform_data.revision': 'update',
      'kubernetes_manifest.widget': 'update',
      'kubernetes_manifest.key': 'update',
      'kubernetes_config_map_v1.settings': 'create',
      'kubernetes_secret_v1.login': 'update',
      'kubernetes_deployment_v1.web': 'update',
    },
  },
  {
    name: 'import and replace',
    settings: LAST,
    async before({ send }) {
      const metadata = { name: 'found' };
      await send('POST', WIDGETS, { apiVersion: 'example.com/v1', kind: 'Widget', metadata, spec: { size: 7 } });
      await send('POST', `${CORE}/configmaps`, { metadata, data: { a: 'b' } });
    },
    actions: {
      'kubernetes_manifest.found': 'import update',
      'kubernetes_config_map_v1.found': 'import',
      'kubernetes_manifest.widget': 'delete create',
      'kubernetes_config_map_v1.settings': 'delete create',
      'kubernetes_deployment_v1.web': 'update',
    },
  },
  { name: 'destroy', settings: LAST, flags: ['-destroy'] },
];
