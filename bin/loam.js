#!/usr/bin/env node
// CommonJS on purpose: Node starts it sooner than an ES module.
// It runs the bundle with V8's code cache, which saves a third of a short command's time.
const { readFileSync, renameSync, rmSync, statSync, writeFileSync } = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const dist = path.join(__dirname, '..', 'dist');
const bundle = path.join(dist, 'cli.cjs');
// V8 checks only the length of the source, so the bundle ends in a hash of itself, which names its cache.
const source = readFileSync(bundle, 'latin1');
const cache = path.join(dist, `cli-${source.slice(-16)}-${process.versions.v8}-${process.arch}.cache`);
const cachedData = statSync(cache, { throwIfNoEntry: false }) && readFileSync(cache);
const script = new Script(`(function (require, module) {${source}\n})`, { filename: 'cli.cjs', cachedData });

// The build makes the cache. Under another Node, the first plan or apply does, if it may write here.
if (!cachedData && process.argv.some((word) => word === 'plan' || word === 'apply')) process.on('exit', saveCache);
const cli = {};
script.runInThisContext()((name) => require(name.startsWith('./') ? path.join(dist, name) : name), cli);
cli.exports.start();

function saveCache(exitCode) {
  if (exitCode === 1) return;
  const draft = `${cache}.${process.pid}`;
  try {
    writeFileSync(draft, '');
  } catch {
    return;
  }
  try {
    writeFileSync(draft, script.createCachedData(), { flush: true });
    renameSync(draft, cache);
  } catch {
    rmSync(draft, { force: true });
  }
}
