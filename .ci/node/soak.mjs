// node soak.mjs SERVER BINARY (Linux)
// Fails if a server holds more after 5,000 calls than another does after 500.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { connect, work } from './client.mjs'

const [server, binary] = process.argv.slice(2)

async function heldAfter(calls) {
  const { transport, must } = await connect(server, binary, 'pipe')
  const stderr = text(transport.stderr)
  for (let done = 0; done < calls; ) {
    await work[server]((...request) => (done++, must(...request)))
  }
  const { pid } = transport
  const MiB = Math.round(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmRSS:\s+(\d+)/)[1] / 1024)
  const files = readdirSync(`/proc/${pid}/fd`).length
  process.kill(pid, 'SIGQUIT') // Go then lists its goroutines
  return { calls, MiB, files, goroutines: (await stderr).match(/^goroutine [1-9]/gm).length }
}

const early = await heldAfter(500)
const late = await heldAfter(5000)
console.log(server, early, late)
assert.ok(late.MiB <= early.MiB * 1.25 && late.files <= early.files + 2 && late.goroutines <= early.goroutines + 4, 'the server grows')
