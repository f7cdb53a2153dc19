"""Python's standard library, and the cryptography package for what that lacks."""

from __future__ import annotations

import base64
import hashlib
import hmac
import platform

from protocol import Offer, serve


def offer_for(primitive: str, mode: str) -> Offer:
    name = primitive.replace("hmac-", "")

    def encode(data: bytes, alphabet: str) -> bytes:
        return base64.b64encode(data, b"-_" if alphabet == "url" else None)

    def decode(text: bytes, alphabet: str) -> bytes:
        return base64.b64decode(text, b"-_" if alphabet == "url" else None, validate=mode == "validate")

    def digest(message: bytes) -> bytes:
        return hashlib.new(name, message).digest()

    def mac(key: bytes, message: bytes) -> bytes:
        return hmac.digest(key, message, name)

    def verify(key: bytes, message: bytes, tag: bytes) -> None:
        if not hmac.compare_digest(mac(key, message), tag):
            raise ValueError(False)

    version = platform.python_version()
    if primitive == "base64":
        return Offer(version, [encode, decode], (ValueError,))
    if name.startswith("sha"):
        return Offer(version, [digest] if name == primitive else [mac, verify], (ValueError,))
    import with_cryptography

    return with_cryptography.offer_for(primitive, version)


serve(offer_for)
