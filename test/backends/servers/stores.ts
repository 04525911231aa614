// Starts each store on loopback. Each gives `config(name)`, the backend's settings for a project of that name,
// `env` for the tools, and `refused`, the settings that make the store turn a request down.
// Those that speak HTTP give their `upstream` address, and `through(url)`: what sends a client to a relay instead.
import { execFileSync } from 'node:child_process';
import { createHmac, generateKeyPairSync } from 'node:crypto';
import { chmodSync, chownSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { fileURLToPath } from 'node:url';
import { Client } from 'pg';
import { HttpClient } from '../../../src/system/net/index.ts';
import { programPath } from '../../lab.ts';
import { gcsMock } from './gcs-mock.ts';
import { cos, oci, oss } from './object-stores.ts';
import { freePorts } from './processes.ts';

const NOBODY = 65534;
const helper = (path) => fileURLToPath(new URL(`../../parity/lib/${path}`, import.meta.url));

async function local(site) {
  return {
    config: (name) => ({ path: site.path(`${name}.tfstate`), workspace_dir: site.path(name) }),
    refused: { path: site.dir },
  };
}

async function http(site) {
  const [port] = await freePorts(1);
  site.start(process.execPath, [helper('http-backend.mjs'), port, site.dir, 'ci:the-right-secret']);
  await site.until(() => fetch(`http://127.0.0.1:${port}`));
  const addresses = (url) => ({ address: url, lock_address: url, unlock_address: url });
  return {
    config: (name) => ({
      ...addresses(`http://127.0.0.1:${port}/${name}`),
      username: 'ci',
      password: 'the-right-secret',
    }),
    refused: { password: 'a-wrong-secret' },
  };
}

export async function startMoto(site) {
  const [port] = await freePorts(1);
  site.start('moto_server', ['-H', '127.0.0.1', '-p', port], {
    env: { ...process.env, MOTO_IAM_LOAD_MANAGED_POLICIES: 'false' },
  });
  const url = `http://127.0.0.1:${port}`;
  const call = (service, path, { headers, ...init }) =>
    fetch(url + path, {
      ...init,
      headers: {
        ...headers,
        authorization: `AWS4-HMAC-SHA256 Credential=test/20200101/us-east-1/${service}/aws4_request`,
      },
    });
  await site.until(async () => (await call('s3', '/states', { method: 'PUT' })).ok);
  const act = async (service, target, json) =>
    (
      await call(service, '/', {
        method: 'POST',
        headers: { 'x-amz-target': target, 'content-type': 'application/x-amz-json-1.0' },
        body: JSON.stringify(json),
      })
    ).json();
  return { call, act, env: { AWS_ENDPOINT_URL: url } };
}

async function s3(site) {
  const { call, act, env } = await startMoto(site);
  await act('dynamodb', 'DynamoDB_20120810.CreateTable', {
    TableName: 'locks',
    BillingMode: 'PAY_PER_REQUEST',
    KeySchema: [{ AttributeName: 'LockID', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'LockID', AttributeType: 'S' }],
  });
  const common = {
    bucket: 'states',
    region: 'us-east-1',
    use_path_style: true,
    access_key: 'test',
    secret_key: 'test',
    use_lockfile: true,
    dynamodb_table: 'locks',
  };
  return {
    env,
    call,
    upstream: env.AWS_ENDPOINT_URL,
    through: (url) => ({ env: { AWS_ENDPOINT_URL: url } }),
    config: (name) => ({ ...common, key: `${name}.tfstate` }),
    refused: { bucket: 'no-such-bucket', secret_key: 'a-wrong-secret' },
  };
}

async function pg(site) {
  const [port] = await freePorts(1);
  // Postgres refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) chownSync(site.dir, NOBODY, NOBODY);
  writeFileSync(site.path('password'), 'the-right-secret');
  execFileSync(
    programPath('initdb'),
    ['-D', 'db', '-U', 'admin', '--pwfile=password', '-A', 'scram-sha-256', '-E', 'UTF8', '--no-locale', '--no-sync'],
    { cwd: site.dir, ...user },
  );
  const { key, cert } = site.certify('IP:127.0.0.1');
  chmodSync(key, 0o600);
  if (user.uid) chownSync(key, NOBODY, NOBODY);
  const options = [
    '-c',
    'shared_buffers=16MB',
    '-c',
    'ssl=on',
    '-c',
    `ssl_cert_file=${cert}`,
    '-c',
    `ssl_key_file=${key}`,
  ];
  site.start(programPath('postgres'), ['-D', 'db', '-h', '127.0.0.1', '-p', port, '-k', '', '-F', ...options], {
    ...user,
    signal: 'SIGQUIT',
  });
  const url = (password) => `postgres://admin:${password}@127.0.0.1:${port}/postgres`;
  const sql = async (text) => {
    const client = new Client(url('the-right-secret'));
    await client.connect();
    return client.query(text).finally(() => client.end());
  };
  await site.until(() => sql('SELECT 1'));
  return {
    sql,
    cert,
    config: (name) => ({ conn_str: url('the-right-secret'), schema_name: name }),
    refused: { conn_str: url('a-wrong-secret') },
  };
}

async function consul(site) {
  const [port, lan, server] = await freePorts(3);
  const acl = {
    enabled: true,
    default_policy: 'deny',
    tokens: { master: 'the-right-secret', agent: 'the-right-secret' },
  };
  const ports = { http: port, serf_lan: lan, server, serf_wan: -1, dns: -1, grpc: -1 };
  writeFileSync(
    site.path('consul.json'),
    JSON.stringify({ disable_update_check: true, ports, acl, log_level: 'warn' }),
  );
  site.start('consul', ['agent', '-dev', '-bind=127.0.0.1', '-config-file=consul.json']);
  const call = (path, init) =>
    fetch(`http://127.0.0.1:${port}/v1/${path}`, { ...init, headers: { 'x-consul-token': 'the-right-secret' } });
  await site.until(async () => (await call('session/create', { method: 'PUT' })).ok);
  return {
    call,
    upstream: `http://127.0.0.1:${port}`,
    through: (address) => ({ settings: { address } }),
    config: (name) => ({ address: `127.0.0.1:${port}`, path: `states/${name}`, access_token: 'the-right-secret' }),
    refused: { access_token: 'a-wrong-secret' },
  };
}

async function kubernetes(site) {
  const [clients, peers, port] = await freePorts(3);
  const [etcd, peer, host] = [`http://127.0.0.1:${clients}`, `http://127.0.0.1:${peers}`, `https://127.0.0.1:${port}`];
  const { cert, key } = site.certify('IP:127.0.0.1');
  const flags = (named) => Object.entries(named).map(([name, value]) => `--${name}=${value}`);
  writeFileSync(site.path('tokens'), 'the-right-secret,admin,1,system:masters\n');
  writeFileSync(
    site.path('accounts.key'),
    generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' }),
  );
  site.start(
    'etcd',
    flags({
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `default=${peer}`,
    }),
  );
  site.start(
    'kube-apiserver',
    flags({
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': port,
      'endpoint-reconciler-type': 'none',
      'tls-cert-file': cert,
      'tls-private-key-file': key,
      'token-auth-file': 'tokens',
      'authorization-mode': 'RBAC',
      'service-cluster-ip-range': '10.0.0.0/24',
      'service-account-issuer': host,
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
    }),
  );
  const client = new HttpClient({}, { ca: readFileSync(cert, 'utf8') });
  const call = (path, init) =>
    client.request({
      url: host + path,
      retries: 0,
      ...init,
      headers: { ...init?.headers, authorization: 'Bearer the-right-secret' },
    });
  await site.until(async () => (await call('/api/v1/namespaces/default')).status === 200);
  const entries = `clusters: [{ name: c, cluster: { server: "${host}", certificate-authority: server.pem } }]
users: [{ name: u, user: { token: the-right-secret } }]
contexts: [{ name: x, context: { cluster: c, user: u } }]`;
  writeFileSync(site.path('kubeconfig'), `apiVersion: v1\nkind: Config\ncurrent-context: x\n${entries}\n`);
  const common = { config_path: site.path('kubeconfig') };
  return {
    call,
    cert,
    host,
    upstream: host,
    through: (url) => ({ settings: { host: url } }),
    config: (name) => ({ ...common, secret_suffix: name }),
    refused: { token: 'a-wrong-secret' },
  };
}

async function gcs(site) {
  const { server, objects } = gcsMock('states', 'the-right-secret');
  const storage_custom_endpoint = `http://127.0.0.1:${await site.listen(server)}/storage/v1/`;
  return {
    server,
    objects,
    upstream: new URL(storage_custom_endpoint).origin,
    through: (url) => ({ settings: { storage_custom_endpoint: url } }),
    config: (prefix) => ({ bucket: 'states', prefix, storage_custom_endpoint, access_token: 'the-right-secret' }),
    refused: { bucket: 'no-such-bucket', access_token: 'the-right-secret' },
  };
}

/** Terraform cannot be told a blob endpoint, so both tools reach Azurite through a proxy that leads nowhere else. */
async function azurerm(site) {
  const [port] = await freePorts(1);
  const host = 'loamtest.blob.core.windows.net';
  const access_key = btoa('the-right-secret');
  const { cert, key } = site.certify(`DNS:${host}`);
  const args = [
    '--blobHost',
    '127.0.0.1',
    '--blobPort',
    port,
    '--cert',
    cert,
    '--key',
    key,
    '--inMemoryPersistence',
    '--disableTelemetry',
    '--skipApiVersionCheck',
    '--oauth',
    'basic',
  ];
  site.start('azurite-blob', args, { env: { ...process.env, AZURITE_ACCOUNTS: `loamtest:${access_key}` } });
  const proxy = createServer((_, response) => response.writeHead(403).end()).on('connect', ({ url }, socket) => {
    socket.on('error', () => {});
    if (url !== `${host}:443`) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(port, '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
  });
  const address = `http://127.0.0.1:${await site.listen(proxy)}`;
  const env = { HTTPS_PROXY: address, HTTP_PROXY: address, NO_PROXY: 'localhost', SSL_CERT_FILE: cert };
  const grant = {
    sp: 'rwdlac',
    ss: 'b',
    srt: 'sco',
    st: '',
    se: '2099-01-01T00:00:00Z',
    sip: '',
    spr: '',
    sv: '2019-12-12',
  };
  const sig = createHmac('sha256', 'the-right-secret')
    .update(['loamtest', ...Object.values(grant), ''].join('\n'))
    .digest('base64');
  const sas = new URLSearchParams(Object.entries({ ...grant, sig }).filter(([, value]) => value)).toString();
  const client = new HttpClient(env);
  const call = (path, init) =>
    client.request({ url: `https://${host}/${path}${path.includes('?') ? '&' : '?'}${sas}`, ...init });
  await site.until(async () => (await call('states?restype=container', { method: 'PUT' })).status === 201);
  const common = { storage_account_name: 'loamtest', container_name: 'states', access_key };
  return {
    env,
    call,
    sas,
    upstream: `https://${host}`,
    through: (url) => ({ env: { ...env, HTTPS_PROXY: url } }),
    config: (name) => ({ ...common, key: `${name}.tfstate` }),
    refused: { access_key: btoa('a-wrong-secret') },
  };
}

export async function startCloud(site, mode = 'local') {
  const dir = site.path('cloud');
  mkdirSync(dir);
  const defaults = { 'execution-mode': mode, locked: false, tags: [], states: [] };
  writeFileSync(
    `${dir}/data.json`,
    JSON.stringify({ token: 'the-right-secret', workspaces: {}, uploads: [], runs: [], defaults }),
  );
  site.start(process.execPath, [helper('servers/cloud.mjs'), dir]);
  await site.until(() => existsSync(`${dir}/ports`));
  const [port, proxy] = readFileSync(`${dir}/ports`, 'utf8').trim().split(' ');
  const base = `https://127.0.0.1:${port}/api/v2/`;
  const env = {
    TF_CLI_CONFIG_FILE: cliConfigFor(site, base),
    SSL_CERT_FILE: `${dir}/ca.pem`,
    HTTPS_PROXY: `http://127.0.0.1:${proxy}`,
    NO_PROXY: '127.0.0.1',
  };
  return { env, base, common: { hostname: 'tfe.example.com', organization: 'acme', token: 'the-right-secret' } };
}

export function cliConfigFor(site, base) {
  const services = ['tfe.v2', 'tfe.v2.1', 'tfe.v2.2', 'state.v2'].map((name) => `"${name}" = "${base}"\n`).join('');
  writeFileSync(site.path('cli.tfrc'), `host "tfe.example.com" {\nservices = {\n${services}}\n}\n`);
  return site.path('cli.tfrc');
}

const atService = (workspacesOf) => async (site) => {
  const { common, ...rest } = await startCloud(site);
  return {
    ...rest,
    upstream: new URL(rest.base).origin,
    through: (url) => ({ base: `${url}/api/v2/` }),
    config: (name) => ({ ...common, workspaces: workspacesOf(name) }),
    refused: { token: 'a-wrong-secret' },
  };
};

export const STORES = {
  local: { start: local, needs: [] },
  http: { start: http, needs: [] },
  s3: { start: s3, needs: ['moto_server'] },
  pg: { start: pg, needs: ['initdb', 'openssl'] },
  consul: { start: consul, needs: ['consul'] },
  kubernetes: { start: kubernetes, needs: ['kube-apiserver', 'etcd', 'openssl'] },
  gcs: { start: gcs, needs: [] },
  azurerm: { start: azurerm, needs: ['azurite-blob', 'openssl'] },
  oci: { start: oci, needs: ['openssl'] },
  oss: { start: oss, needs: ['openssl'] },
  cos: { start: cos, needs: ['openssl'] },
  remote: { start: atService((name) => ({ prefix: `${name}-` })), needs: ['openssl'] },
  cloud: { start: atService((name) => ({ tags: [name] })), needs: ['openssl'] },
};
