// Stands between a test and `rein acp`. It does what the test asks through the official client,
// and checks each line that rein writes against the protocol's schema. Faults go to stderr.
// Usage: node acp_client.mjs FOLDER-WITH-NODE_MODULES PROGRAM ARGUMENTS...
import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { createInterface } from 'node:readline'
import { PassThrough, Readable, Writable } from 'node:stream'
import { pathToFileURL } from 'node:url'

const [folder, program, ...args] = process.argv.slice(2)
const require = createRequire(folder + '/')
const acp = await import(pathToFileURL(require.resolve('@agentclientprotocol/sdk')))
const schema = JSON.parse(readFileSync(folder + '/node_modules/@agentclientprotocol/sdk/schema/v1/schema.json'))
const Ajv = require('ajv/dist/2020')
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema({ $defs: schema.$defs }, 'acp')

const rein = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] })
rein.on('close', status => process.exit(status ?? 1))
const toRein = new PassThrough()
toRein.pipe(rein.stdin)
const fromRein = new PassThrough()

const methodOf = new Map()
createInterface(toRein).on('line', line => {
  const { id, method } = JSON.parse(line)
  if (method) methodOf.set(id, method)
})

function typeOf(method, ending) {
  return Object.keys(schema.$defs).find(name => schema.$defs[name]['x-method'] === method && name.endsWith(ending))
}

function partOf(message) {
  if (message.error) return ['Error', message.error]
  if (!message.method) return [typeOf(methodOf.get(message.id), 'Response'), message.result]
  return [typeOf(message.method, 'id' in message ? 'Request' : 'Notification'), message.params]
}

createInterface(rein.stdout).on('line', line => {
  const message = JSON.parse(line)
  const [type, value] = partOf(message)
  if (message.jsonrpc !== '2.0' || !ajv.validate('acp#/$defs/' + type, value)) {
    console.error(`no valid ${type}: ${line}\n${ajv.errorsText()}`)
  }
  fromRein.write(line + '\n')
})

const tell = message => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const waiting = []
const client = acp.client({ name: 'test' })
client.onNotification('session/update', ({ params }) => tell({ method: 'session/update', params }))
for (const method of ['session/request_permission', 'fs/read_text_file', 'elicitation/create']) {
  client.onRequest(method, ({ params }) => new Promise((resolve, reject) => {
    tell({ id: waiting.push({ resolve, reject }), method, params })
  }))
}

await client.connectWith(acp.ndJsonStream(Writable.toWeb(toRein), Readable.toWeb(fromRein)), async agent => {
  for await (const line of createInterface(process.stdin)) {
    const { id, method, params, result, error } = JSON.parse(line)
    if (error) waiting[id - 1].reject(new acp.RequestError(error.code, error.message))
    else if (!method) waiting[id - 1].resolve(result)
    else if (id === undefined) await agent.notify(method, params)
    else agent.request(method, params).then(result => tell({ id, result }), ({ code, message }) => tell({ id, error: { code, message } }))
  }
})
rein.stdin.end()
