// node pack.mjs SERVER MANIFEST [OS/ARCH BINARY]
// Packs into dist/ the npm package of one platform's binary or, with no
// platform, the package that users name and its entry for the MCP registry.
// MANIFEST is the server's .mcpb manifest, which has its version and settings.
import { execFileSync } from 'node:child_process'
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'

// Both stand in until the project has a public home.
const scope = '@rpa-mcp'
const registryNamespace = 'com.example.rpa-mcp'

const systems = { linux: 'linux', darwin: 'darwin', windows: 'win32' }
const processors = { amd64: 'x64', arm64: 'arm64' }

const [server, manifestPath, platform, binary] = process.argv.slice(2)
const manifest = JSON.parse(readFileSync(manifestPath, 'utf8'))
const { version, license, description } = manifest
const name = `${scope}/${server}`
const mcpName = `${registryNamespace}/${server}`

/** @param {string} path @param {object} value */
function writeJSON(path, value) {
  writeFileSync(path, JSON.stringify(value, null, 2) + '\n')
}

/** @param {object} members of package.json @param {string[]} files */
function pack(members, files) {
  const folder = mkdtempSync(join(tmpdir(), 'rpa-mcp-npm-'))
  for (const file of ['LICENSE', ...files]) {
    copyFileSync(file, join(folder, basename(file)))
  }
  writeJSON(join(folder, 'package.json'), { ...members, version, license })
  execFileSync('npm', ['pack', '--silent', '--pack-destination', resolve('dist')], { cwd: folder })
  rmSync(folder, { recursive: true })
}

function packBinary() {
  const [system, processor] = platform.split('/')
  const os = systems[system]
  const cpu = processors[processor]
  pack({ name: `${name}-${os}-${cpu}`, description: `The binary of ${name}`, os: [os], cpu: [cpu], preferUnplugged: true }, [binary])
}

function packLauncher() {
  const optionalDependencies = {}
  for (const os of Object.values(systems)) {
    for (const cpu of Object.values(processors)) {
      optionalDependencies[`${name}-${os}-${cpu}`] = version
    }
  }
  const members = { name, mcpName, description, bin: { [manifest.name]: 'launcher.js' }, engines: { node: '>=18' }, optionalDependencies }
  pack(members, ['.ci/npm/launcher.js', `${server}/README.md`])
}

/** @param {string} variable @param {string} value as the bundle sets it */
function describeVariable(variable, value) {
  const question = manifest.user_config[variable.toLowerCase()]
  if (!question) return { name: variable, default: value }
  return {
    name: variable,
    description: question.description,
    format: { boolean: 'boolean', file: 'filepath', directory: 'filepath' }[question.type] ?? 'string',
    isSecret: question.sensitive,
    default: String(question.default) || undefined,
  }
}

function writeRegistryEntry() {
  if (description.length > 100) throw new Error(`the registry takes a description of at most 100 characters: ${description}`)
  const environmentVariables = Object.entries(manifest.server.mcp_config.env).map(([variable, value]) => describeVariable(variable, value))
  mkdirSync(`dist/${server}`, { recursive: true })
  writeJSON(`dist/${server}/server.json`, {
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    name: mcpName,
    description,
    version,
    packages: [{ registryType: 'npm', identifier: name, version, runtimeHint: 'npx', transport: { type: 'stdio' }, environmentVariables }],
  })
}

if (platform) {
  packBinary()
} else {
  packLauncher()
  writeRegistryEntry()
}
