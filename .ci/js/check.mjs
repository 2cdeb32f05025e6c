// node check.mjs GLOBAL... < script
// Lints and type-checks one script as a browser would run it, and prints each
// problem with its line. The globals are names that an earlier script defined.
import { readFileSync } from 'node:fs'
import js from '@eslint/js'
import { Linter } from 'eslint'
import globals from 'globals'
import ts from 'typescript'

const source = readFileSync(0, 'utf8')
// TypeScript's library lacks Chromium's scheduler.
const given = ['scheduler', ...process.argv.slice(2)]

/** @typedef {{line: number, message: string}} Problem */

/** @returns {Problem[]} */
function lint() {
  const defined = Object.fromEntries(given.map(name => [name, 'readonly']))
  return new Linter().verify(source, {
    languageOptions: { sourceType: 'script', globals: { ...globals.browser, ...defined } },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: ['error', 'smart'],
      'no-control-regex': 'off',
      'no-empty': ['error', { allowEmptyCatch: true }],
      'no-var': 'error',
    },
  })
}

/** @returns {Problem[]} */
function typeCheck() {
  const files = {
    'script.js': source,
    'given.d.ts': given.map(name => `declare var ${name}: any`).join('\n'),
  }
  const options = { allowJs: true, checkJs: true, noEmit: true, skipLibCheck: true, target: ts.ScriptTarget.ESNext, types: [] }
  const host = ts.createCompilerHost(options)
  host.readFile = name => files[name] ?? ts.sys.readFile(name)
  const program = ts.createProgram(Object.keys(files), options, host)
  const script = program.getSourceFile('script.js')
  return ts.getPreEmitDiagnostics(program, script).map(problem => ({
    line: script.getLineAndCharacterOfPosition(problem.start ?? 0).line + 1,
    message: ts.flattenDiagnosticMessageText(problem.messageText, ' '),
  }))
}

const lines = source.split('\n')
for (const { line, message } of [...lint(), ...typeCheck()]) {
  console.log(`line ${line}: ${message}\n    ${lines[line - 1].trim()}`)
  process.exitCode = 1
}
