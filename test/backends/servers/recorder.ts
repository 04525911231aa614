// Writes down the requests that a backend makes. It is no store: it answers only enough to draw the next request.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { text } from 'node:stream/consumers';

const NAMES = [
  ...['us-east-1', 'eu-west-1', 'dualstack.us-east-1', 's3.us-east-1'].map((part) => `*.${part}.amazonaws.com`),
  ...['*.googleapis.com', '*.example.com', 'login.microsoftonline.com', 'management.azure.com'],
  ...['*.blob.core.windows.net', '*.blob.core.chinacloudapi.cn'],
];
const SESSION = `<Credentials><AccessKeyId>ROLE</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials>`;
const TOKEN = { access_token: 'issued', token_type: 'Bearer', expires_in: 3600, expires_on: 4070908800 };

/** The first whose pattern matches the request gives the status and the body. */
const ANSWERS = [
  [/busy\.example/, () => [503, '']],
  [/Action=(\w+)/, ([, name]) => [200, `<R><${name}Result>${SESSION}<Account>111</Account></${name}Result></R>`]],
  [/list-type=2/, () => [200, '<ListBucketResult/>']],
  [/x-id=GetObject/, () => [404, '<Error><Code>NoSuchKey</Code></Error>']],
  [/x-id=/, () => [200, '']],
  [/comp=list/, () => [200, '<EnumerationResults/>']],
  [/listKeys/, () => [200, { keys: [{ value: 'a2V5' }] }]],
  [/storageAccounts/, () => [200, { properties: { primaryEndpoints: { blob: 'https://zone.example.com/' } } }]],
  [/generateAccessToken/, () => [200, { accessToken: 'impersonated', expireTime: '2099-01-01T00:00:00Z' }]],
  [/^\S+ \S+\/token\b/, () => [200, { ...TOKEN, value: 'from-the-runner', oidcToken: 'from-the-pipeline' }]],
  [/\/v1\/session/, () => [200, { ID: 'session' }]],
  [/^GET \S+\/v1\/kv/, () => [404, '', { 'x-consul-index': '1' }]],
  [/\/v1\/kv/, () => [200, true]],
  [/^GET \S+\/(secrets|leases)\//, () => [404, { reason: 'NotFound' }]],
  [/\/namespaces\//, () => [200, { kind: 'List' }]],
  [/^GET \S+\/projects/, () => [200, { data: [{ id: 'prj-1', attributes: { name: 'blue' } }] }]],
  [/^GET \S+\/workspaces\//, () => [404, { errors: [{ title: 'not found' }] }]],
  [/^GET \S+\/workspaces/, () => [200, { data: [] }]],
  [/\/api\/v2\//, () => [200, { data: { id: 'made' } }]],
  [/^/, () => [200, {}]],
];

/** A proxy that answers for every host itself. `take` gives the requests since its last call, one on each line. */
export async function startRecorder(site) {
  const paths = site.certify(['IP:127.0.0.1', ...NAMES.map((name) => `DNS:${name}`)].join());
  const [cert, key] = [paths.cert, paths.key].map((path) => readFileSync(path, 'utf8'));
  const lines = [];
  async function record(request, response) {
    const { method, url, headers, socket } = request;
    const address = new URL(url, `${socket.encrypted ? 'https' : 'http'}://${headers.host}`).href;
    const client = socket.getPeerCertificate?.().subject ? 'with a certificate' : '';
    const fields = Object.entries(headers).map((pair) => pair.join(': '));
    const line = [method, address, client, ...fields, await text(request)].join(' ').replaceAll('\n', ' ');
    lines.push(line.replace(/(?:%[0-7][\dA-F])+/g, decodeURIComponent));
    // The first request to this host gets no answer.
    if (lines.filter((each) => each.includes('//slowonce.')).length === 1) return;
    const [pattern, answer] = ANSWERS.find(([each]) => each.test(line));
    const [status, body, more] = answer(pattern.exec(line));
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/xml' : 'application/json', ...more });
    response.end(isText ? body : JSON.stringify(body));
  }
  const secure = createSecureServer({ cert, key, requestCert: true, rejectUnauthorized: false }, record);
  const server = createServer(record).on('connect', ({ url, headers }, socket) => {
    lines.push(`CONNECT ${url} ${headers['proxy-authorization'] ?? ''}`);
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  const url = `http://127.0.0.1:${await site.listen(server)}`;
  const env = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1', SSL_CERT_FILE: paths.cert };
  return { url, env, cert, key, take: () => lines.splice(0).join('\n') };
}
