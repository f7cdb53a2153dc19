// Runs a subject's WebAssembly module, which gets standard input and output and nothing else.
"use strict";

const fs = require("node:fs");

function fail(message) {
  fs.writeSync(2, `${message}\n`);
  process.exit(1);
}

function memory(address, length) {
  return new Uint8Array(instance.exports.memory.buffer, address >>> 0, length >>> 0);
}

const compiled = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
const imports = Object.create(null);
for (const { module, name } of WebAssembly.Module.imports(compiled)) {
  imports[module] ??= Object.create(null);
  imports[module][name] = () => fail(`it called ${name}, which it imports from ${module}`);
}
imports.dissent = {
  read_input: (address, length) => fs.readSync(0, memory(address, length)),
  write_output: (address, length) => fs.writeSync(1, memory(address, length)),
  end: () => process.exit(0),
};
const instance = new WebAssembly.Instance(compiled, imports);
try {
  instance.exports.dissent_serve();
} catch (trap) {
  fail(trap);
}
