// node check.mjs SERVER BINARY
// Sends every tool a missing, a mistyped and an oversized argument, and then
// does real work with the same server.
import assert from 'node:assert/strict'
import { connect, work } from './client.mjs'

const [server, binary] = process.argv.slice(2)
const { client, call, must } = await connect(server, binary)
assert.ok(client.getInstructions(), 'the server sends no instructions')

const { tools } = await client.listTools()
let refusals = 0
for (const { name, inputSchema: { properties = {}, required = [] } } of tools) {
  const refused = async (args, cause) => {
    const { failed, text } = await call(name, args)
    assert.ok(failed && text.includes(cause) && text.length < 4000, `${name} should name ${cause}: ${text.slice(0, 500)}`)
    refusals++
  }
  for (const argument of required) {
    await refused({}, argument)
  }
  for (const [argument, { type }] of Object.entries(properties)) {
    assert.equal(typeof type, 'string', `${name} should declare one type for ${argument}`)
    await refused({ [argument]: type === 'array' ? true : [[]] }, argument)
  }
  await refused({ [Object.keys(properties)[0] ?? 'extra']: 'x'.repeat(2 << 20) }, 'too large')
}

await work[server](must)
await client.close()
console.log(`${server}: ${tools.length} tools refused ${refusals} bad calls by name, then did their work`)
