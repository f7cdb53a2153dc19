"""The cryptography package. Each class only groups the operations of one primitive."""

from __future__ import annotations

import cryptography
from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, utils, x25519
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from protocol import Offer, Unsupported

RAW = Encoding.Raw, PublicFormat.Raw


class Ed25519:
    @staticmethod
    def derive_public_key(secret_key: bytes) -> bytes:
        return ed25519.Ed25519PrivateKey.from_private_bytes(secret_key).public_key().public_bytes(*RAW)

    @staticmethod
    def sign(secret_key: bytes, message: bytes) -> bytes:
        return ed25519.Ed25519PrivateKey.from_private_bytes(secret_key).sign(message)

    @staticmethod
    def verify(public_key: bytes, message: bytes, signature: bytes) -> None:
        ed25519.Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)


class P256:
    @staticmethod
    def verify(public_key: bytes, message: bytes, signature: bytes, format: str) -> None:
        if format == "fixed":
            if len(signature) != 64:
                raise Unsupported
            r, s = int.from_bytes(signature[:32], "big"), int.from_bytes(signature[32:], "big")
            signature = utils.encode_dss_signature(r, s)
        key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), public_key)
        key.verify(signature, message, ec.ECDSA(hashes.SHA256()))


class X25519:
    @staticmethod
    def derive_public_key(secret_key: bytes) -> bytes:
        return x25519.X25519PrivateKey.from_private_bytes(secret_key).public_key().public_bytes(*RAW)

    @staticmethod
    def agree(secret_key: bytes, public_key: bytes) -> bytes:
        peer = x25519.X25519PublicKey.from_public_bytes(public_key)
        return x25519.X25519PrivateKey.from_private_bytes(secret_key).exchange(peer)


class Gcm:
    @staticmethod
    def encrypt(key: bytes, nonce: bytes, aad: bytes, plaintext: bytes) -> bytes:
        return AESGCM(key).encrypt(nonce, plaintext, aad)

    @staticmethod
    def decrypt(key: bytes, nonce: bytes, aad: bytes, ciphertext: bytes, tag: bytes) -> bytes:
        return AESGCM(key).decrypt(nonce, ciphertext + tag, aad)


def offer_for(primitive: str, python_version: str) -> Offer:
    group = {"ed25519": Ed25519, "ecdsa-p256": P256, "x25519": X25519, "aes-gcm": Gcm}[primitive]
    operations = [getattr(group, name) for name in vars(group) if not name.startswith("_")]
    version = f"{python_version}+cryptography.{cryptography.__version__}"
    return Offer(version, operations, (ValueError, InvalidSignature, InvalidTag))
