// node npx.mjs SERVER DIST
// Serves the tarballs in DIST as a registry on loopback, starts the server with
// npx as a client would, does real work, and then kills each launcher in turn.
import assert from 'node:assert/strict'
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { connect, work } from './client.mjs'

const [server, dist] = process.argv.slice(2)
const launch = ['-y', `@rpa-mcp/${server}`]
assert.ok(spawnSync('go', ['version']).error, 'Go is on the path')

const packages = readdirSync(dist).filter(file => file.endsWith('.tgz')).map(file => {
  const manifest = JSON.parse(execFileSync('tar', ['-xzOf', join(dist, file), 'package/package.json'], { encoding: 'utf8' }))
  assert.equal(manifest.scripts, undefined, `${file} has a script`)
  return { file, manifest }
})
const registry = createServer((request, reply) => {
  const wanted = decodeURIComponent(request.url.slice(1))
  const found = packages.find(({ file, manifest }) => wanted === file || wanted === manifest.name)
  if (!found) return reply.writeHead(404).end('{}')
  const { file, manifest } = found
  if (wanted === file) return reply.end(readFileSync(join(dist, file)))
  const versions = { [manifest.version]: { ...manifest, dist: { tarball: `http://${request.headers.host}/${file}` } } }
  reply.setHeader('Content-Type', 'application/json')
  reply.end(JSON.stringify({ name: manifest.name, 'dist-tags': { latest: manifest.version }, versions }))
})
await once(registry.listen(0, '127.0.0.1'), 'listening')
Object.assign(process.env, {
  npm_config_registry: `http://127.0.0.1:${registry.address().port}/`,
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
})

const { client, must } = await connect(server, ['npx', ...launch])
await work[server](must)
await client.close()

/** @param {number} pid @returns {number[]} the process and its first descendants, outermost first */
function chainFrom(pid) {
  const [child] = spawnSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' }).stdout.split('\n')
  return child ? [pid, ...chainFrom(Number(child))] : [pid]
}

/** @param {number} pid */
function isRunning(pid) {
  return /^[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim())
}

// Another process holds the server's input open, so that only the kill can end it.
const holder = spawn('sleep', ['600'], { stdio: ['ignore', 'pipe', 'ignore'] })
for (const [victim, signal] of [['npx', 'SIGTERM'], ['npx', 'SIGKILL'], ['launcher', 'SIGTERM'], ['launcher', 'SIGKILL']]) {
  const npx = spawn('npx', launch, { stdio: [holder.stdout, 'ignore', 'inherit'] })
  let chain = []
  do {
    await sleep(100)
    assert.equal(npx.exitCode, null, 'npx ended by itself')
    chain = chainFrom(npx.pid)
  } while (!spawnSync('ps', ['-o', 'comm=', '-p', String(chain.at(-1))], { encoding: 'utf8' }).stdout.includes(`${server}-mcp`))
  process.kill(victim === 'npx' ? npx.pid : chain.at(-2), signal)
  for (let waited = 0; isRunning(chain.at(-1)); waited += 100) {
    assert.ok(waited < 20_000, `the server outlived ${signal} to ${victim}`)
    await sleep(100)
  }
}
holder.kill()
registry.close()
console.log(`${server}: installed and worked through npx with no Go, and ended with its launcher`)
process.exit(0)
