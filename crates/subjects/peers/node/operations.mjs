// The operations, each under its name and fields as the greeting lists them.

import { atob, btoa, Buffer, isUtf8 } from "node:buffer";
import crypto from "node:crypto";

/** @typedef {Record<string, (...fields: any[]) => Uint8Array | undefined>} Operations */

/** The API can't be given this input at all. */
export class Unsupported extends Error {}

/** @param {string} primitive @param {string} mode @returns {Operations} */
export function offered(primitive, mode) {
  const hash = primitive.replace("hmac-", "");
  const mac = (key, message) => crypto.createHmac(hash, key).update(message).digest();
  if (hash !== primitive) {
    const verify = (key, message, tag) => verdict(crypto.timingSafeEqual(mac(key, message), tag));
    return { "mac:key,message": mac, "verify:key,message,tag": verify };
  }
  const others = { base64: mode === "atob" ? web : buffer, ed25519, "ecdsa-p256": p256, x25519, "aes-gcm": gcm };
  return others[primitive] ?? { "digest:message": (message) => crypto.createHash(hash).update(message).digest() };
}

/** @param {boolean} isValid @returns {undefined} */
function verdict(isValid) {
  if (!isValid) throw new Error("false");
}

/** Both decoders take a string. @param {Buffer} bytes @returns {string} */
function text(bytes) {
  if (!isUtf8(bytes)) throw new Unsupported();
  return bytes.toString("utf8");
}

/** A DER value of under 128 bytes. @param {number} tag @param {...(Buffer | string)} parts @returns {Buffer} */
function der(tag, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part, "hex")));
  if (content.length > 127) throw new Unsupported();
  return Buffer.concat([Buffer.of(tag, content.length), content]);
}

const ED25519 = "300506032b6570";
const X25519 = "300506032b656e";
const P256 = "301306072a8648ce3d020106082a8648ce3d030107";

/** @param {string} algorithm @param {Buffer} key @returns {crypto.KeyObject} */
function publicKey(algorithm, key) {
  return crypto.createPublicKey({ key: der(0x30, algorithm, der(3, "00", key)), format: "der", type: "spki" });
}

/** @param {string} algorithm @param {Buffer} key @returns {crypto.KeyObject} */
function secretKey(algorithm, key) {
  const wrapped = der(0x30, "020100", algorithm, der(4, der(4, key)));
  return crypto.createPrivateKey({ key: wrapped, format: "der", type: "pkcs8" });
}

/** @param {crypto.KeyObject} key @returns {Buffer} */
function publicHalf(key) {
  return crypto.createPublicKey(key).export({ format: "der", type: "spki" }).subarray(-32);
}

/** @type {Operations} */
const buffer = {
  "encode:data": (data) => Buffer.from(data.toString("base64")),
  "decode:text,alphabet": (bytes, alphabet) => Buffer.from(text(bytes), alphabet === "url" ? "base64url" : "base64"),
};

/** @type {Operations} */
const web = {
  "encode:data": (data) => Buffer.from(btoa(data.toString("latin1"))),
  "decode:text": (bytes) => Buffer.from(atob(text(bytes)), "latin1"),
};

/** @type {Operations} */
const ed25519 = {
  "derive-public-key:secret_key": (secret) => publicHalf(secretKey(ED25519, secret)),
  "sign:secret_key,message": (secret, message) => crypto.sign(null, message, secretKey(ED25519, secret)),
  "verify:public_key,message,signature": (key, message, signature) =>
    verdict(crypto.verify(null, message, publicKey(ED25519, key), signature)),
  "sign-with-public-key:secret_key,public_key,message": (secret, key, message) => {
    // Some releases never look at x, so only a whole one is put to them.
    if (key.length !== 32) throw new Unsupported();
    const pair = { kty: "OKP", crv: "Ed25519", d: secret.toString("base64url"), x: key.toString("base64url") };
    return crypto.sign(null, message, crypto.createPrivateKey({ key: pair, format: "jwk" }));
  },
};

/** @type {Operations} */
const p256 = {
  "verify:public_key,message,signature,format": (key, message, signature, format) => {
    const dsaEncoding = format === "der" ? "der" : "ieee-p1363";
    return verdict(crypto.verify("sha256", message, { key: publicKey(P256, key), dsaEncoding }, signature));
  },
};

/** @type {Operations} */
const x25519 = {
  "derive-public-key:secret_key": (secret) => publicHalf(secretKey(X25519, secret)),
  "agree:secret_key,public_key": (secret, key) =>
    crypto.diffieHellman({ privateKey: secretKey(X25519, secret), publicKey: publicKey(X25519, key) }),
};

/** @type {Operations} */
const gcm = {
  "encrypt:key,nonce,aad,plaintext,tag_length": (key, nonce, aad, plaintext, length) => {
    const cipher = crypto.createCipheriv(`aes-${key.length * 8}-gcm`, key, nonce, { authTagLength: Number(length) });
    return Buffer.concat([cipher.setAAD(aad).update(plaintext), cipher.final(), cipher.getAuthTag()]);
  },
  "decrypt:key,nonce,aad,ciphertext,tag_length,tag": (key, nonce, aad, ciphertext, length, tag) => {
    const cipher = crypto.createDecipheriv(`aes-${key.length * 8}-gcm`, key, nonce, { authTagLength: Number(length) });
    return Buffer.concat([cipher.setAuthTag(tag).setAAD(aad).update(ciphertext), cipher.final()]);
  },
};
