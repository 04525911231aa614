import { startPostgres } from '../../support/servers.mjs';
import { succeed } from '../../support/run.mjs';

export async function start(site) {
  const { url, stop } = await startPostgres();
  site.onStop(stop);
  const sql = (statement) => succeed('psql', ['-XqAt', url, '-c', statement]);
  const read = () => sql("select rolconnlimit from pg_roles where rolname = 'app'");
  return { port: new URL(url).port, sql, read };
}

export const files = ({ limit = 1, imports = false } = {}, { port }) => ({
  'main.tf': `
provider "postgresql" {
  host     = "127.0.0.1"
  port     = ${port}
  username = "admin"
  password = "secret"
  sslmode  = "disable"
}
resource "postgresql_role" "app" {
  name             = "app"
  login            = true
  password         = "hush-app"
  connection_limit = ${limit * 10}
  search_path      = ["a", "s${limit}"]
}
resource "postgresql_database" "app" {
  name  = "app"
  owner = postgresql_role.app.name
}
resource "postgresql_role" "reader" {
  name     = "reader"
  password = "hush-${limit}"
}
resource "terraform_data" "login" { input = { user = postgresql_role.app.name, database = postgresql_database.app.name } }
provider "postgresql" {
  alias     = "app"
  host      = "127.0.0.1"
  port      = ${port}
  database  = terraform_data.login.output.database
  username  = terraform_data.login.output.user
  password  = postgresql_role.app.password
  sslmode   = "disable"
  superuser = false
}
resource "postgresql_schema" "orders" {
  provider = postgresql.app
  name     = "orders"
  database = postgresql_database.app.name
}
resource "postgresql_grant" "reader" {
  database    = postgresql_database.app.name
  schema      = postgresql_schema.orders.name
  role        = postgresql_role.reader.name
  object_type = "schema"
  privileges  = slice(["USAGE", "CREATE"], 0, ${limit})
}
`,
  'imports.tf': imports
    ? `
import {
  to = postgresql_role.found
  id = "found"
}
resource "postgresql_role" "found" { name = "found" }`
    : '',
});

const LAST = { limit: 2, imports: true };

export const steps = [
  { name: 'create', rounds: [['terraform_data.login', 'postgresql_role.reader']], served: '10\n' },
  {
    name: 'drift',
    before: ({ sql }) => sql('alter role app connection limit 77 createdb'),
    actions: { 'postgresql_role.app': 'update' },
    served: '10\n',
  },
  { name: 'update', settings: { limit: 2 }, served: '20\n' },
  {
    name: 'import and replace',
    settings: LAST,
    flags: ['-replace=postgresql_grant.reader'],
    before: ({ sql }) => sql('create role found'),
    actions: { 'postgresql_role.found': 'import', 'postgresql_grant.reader': 'delete create' },
  },
  { name: 'destroy', settings: LAST, flags: ['-destroy'], served: '' },
];
