// The official TypeScript MCP client, and a short piece of real work for each server.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'

/** @param {string} server @param {string | string[]} launch a binary, or a command and its first arguments */
export async function connect(server, launch, stderr = 'inherit') {
  const [command, ...args] = [launch].flat()
  if (server === 'a360') args.push('--demo', '--tool-package', 'full')
  const transport = new StdioClientTransport({ command, args, env: process.env, stderr })
  const client = new Client({ name: 'rpa-mcp-check', version: '1' })
  await client.connect(transport)

  const call = async (name, args = {}) => {
    const reply = await client.callTool({ name, arguments: args })
    return { failed: Boolean(reply.isError), text: reply.content.map(block => block.text ?? '').join('') }
  }
  const must = async (name, args) => {
    const { failed, text } = await call(name, args)
    assert.ok(!failed, `${name}: ${text}`)
    return text
  }
  return { client, transport, call, must }
}

const site = createServer((_, reply) => {
  reply.setHeader('Content-Type', 'text/html')
  reply.end('<title>Form</title><input aria-label="Name"><button onclick="this.after(`Hello ${this.previousSibling.value}`)">Greet</button>')
})
await new Promise(ready => site.listen(0, '127.0.0.1', ready).unref())
site.on('connection', socket => socket.unref())

export const work = {
  async a360(must) {
    const triage = await must('triage_failures', { since: '7d' })
    const { columns, data } = JSON.parse(triage).groups
    const [execution_id, file_id] = ['execution_id', 'file_id'].map(name => data[0][columns.indexOf(name)])
    assert.match(JSON.parse(await must('diagnose_execution', { execution_id })).confidence, /^(high|low)$/)
    await must('list_executions', { status: 'RUN_FAILED' })
    await must('get_execution', { execution_id })
    await must('correlate_failure', { execution_id })
    await must('list_audit_events', { since: '24h' })
    await must('list_queues')
    await must('review_bot', { file_id })
    assert.ok(JSON.parse(await must('get_bot_actions', { file_id })).total_lines > 0)
  },

  async blueprism(must) {
    const examples = new URL('../../blueprism/examples/', import.meta.url)
    const example = readdirSync(examples).find(name => name.endsWith('.json'))
    await must('bp_capabilities')
    const { artifactId, files } = JSON.parse(await must('bp_prepare', JSON.parse(readFileSync(new URL(example, examples)))))
    await must('bp_validate', { artifactId })
    const path = files.find(file => file.endsWith('.bprelease'))
    assert.ok(JSON.parse(await must('bp_outline', { path })).stages > 0)
    assert.equal(JSON.parse(await must('bp_review', { path })).errors, 0)
  },

  async autopilot(must) {
    const profile = 'check'
    await must('navigate', { profile, url: `http://127.0.0.1:${site.address().port}/` })
    assert.match(await must('snapshot', { profile }), /Greet/)
    await must('fill', { profile, target: 'input', text: 'wörld' })
    await must('click', { profile, target: 'text=Greet' })
    assert.match(await must('get_text', { profile }), /Hello wörld/)
  },
}
