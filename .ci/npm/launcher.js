#!/usr/bin/env node
// Runs the server's binary, which npm installed from the package for this platform.
'use strict'
const { spawn, spawnSync } = require('node:child_process')
/** @type {{name: string, bin: Record<string, string>}} */
const { name, bin } = require('./package.json')

const platformPackage = `${name}-${process.platform}-${process.arch}`
const program = Object.keys(bin)[0] + (process.platform === 'win32' ? '.exe' : '')

/** @param {string} reason @returns {never} */
function fail(reason) {
  console.error(`${program}: ${reason}`)
  process.exit(1)
}

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${platformPackage}/${program}`)
  } catch {
    fail(`${platformPackage} is not installed. Install ${name} again without --omit=optional; there are binaries for Windows, macOS and Linux on x64 and arm64`)
  }
}

const npx = process.env.npm_command === 'exec' && findNpx()

// The server watches for this process's end, in case it is killed.
const env = { ...process.env, RPA_MCP_LAUNCHER: String(process.pid) }
const server = spawn(findBinary(), process.argv.slice(2), { stdio: 'inherit', env })
server.on('error', error => fail(error.message))
server.on('exit', status => process.exit(status ?? 1))

// A terminal sends Ctrl+C to the server too, which takes a second signal as an order to skip its clean-up.
process.on('SIGINT', () => process.stdin.isTTY || server.kill('SIGINT'))
process.on('SIGTERM', () => server.kill('SIGTERM'))
process.on('SIGHUP', () => process.platform === 'win32' || server.kill('SIGHUP'))

/** @returns {number} the process id of npx, which may have started this one through a shell */
function findNpx() {
  const listed = spawnSync('ps', ['-o', 'ppid=,comm=', '-p', String(process.ppid)], { encoding: 'utf8' })
  const shell = /^\s*(\d+)\s+\S*sh\s*$/.exec(listed.stdout ?? '')
  return shell ? Number(shell[1]) : process.ppid
}

// A client that kills npx means to end the server.
if (npx) {
  setInterval(() => {
    try {
      process.kill(npx, 0)
    } catch {
      process.exit(1)
    }
  }, 250)
}
