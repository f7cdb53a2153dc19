// Node's standard library behind dissent's worker protocol.

import { Buffer } from "node:buffer";
import process from "node:process";

import { offered, Unsupported } from "./operations.mjs";

/** The fields that are one of a few words. All the others are bytes. */
const CHOICES = new Set(["alphabet", "format", "tag_length"]);

/** @type {Map<string, (values: string[]) => Uint8Array | undefined> | undefined} */
let calls;

/** @param {string} line @returns {string} */
function greet(line) {
  const [, , primitive, mode] = line.split(" ");
  const operations = offered(primitive, mode);
  calls = new Map();
  for (const [signature, call] of Object.entries(operations)) {
    const [name, ...fields] = signature.split(/[:,]/);
    const isChoice = fields.map((field) => CHOICES.has(field));
    calls.set(name, (values) => call(...values.map((value, at) => (isChoice[at] ? value : Buffer.from(value, "hex")))));
  }
  return `hello 1 ${process.versions.node} ${Object.keys(operations).join(" ")}`;
}

/** @param {string} line @returns {string} */
function answer(line) {
  const [number, name, ...values] = line.split(" ");
  try {
    return `${number} ok ${Buffer.from(calls.get(name)(values) ?? []).toString("hex")}`;
  } catch (error) {
    // Node refuses by an error with a code, or a plain one. The engine's own errors have neither.
    const isRefusal = error.code !== undefined || error.constructor === Error;
    if (error instanceof Unsupported) return `${number} unsupported`;
    return `${number} ${isRefusal ? "rejected" : "panic"} ${error.message.replaceAll("\n", " ")}`;
  }
}

// A refusal is an ordinary answer here, and its stack would cost more than the call.
Error.stackTraceLimit = 0;
let unfinished = "";
process.stdin.setEncoding("latin1").on("data", (chunk) => {
  const lines = chunk.split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop();
  process.stdout.write(lines.map((line) => (line && (calls ? answer(line) : greet(line))) + "\n").join(""));
});
