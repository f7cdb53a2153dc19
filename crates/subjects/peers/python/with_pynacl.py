"""PyNaCl, which is libsodium."""

from __future__ import annotations

from protocol import Offer, Unsupported, serve


def offer_for(primitive: str, _mode: str) -> Offer:
    import nacl
    from nacl import bindings, exceptions, public, signing

    def derive_public_key(secret_key: bytes) -> bytes:
        if primitive == "x25519":
            return bytes(public.PrivateKey(secret_key).public_key)
        return bytes(signing.SigningKey(secret_key).verify_key)

    def sign(secret_key: bytes, message: bytes) -> bytes:
        return signing.SigningKey(secret_key).sign(message).signature

    def verify(public_key: bytes, message: bytes, signature: bytes) -> None:
        signing.VerifyKey(public_key).verify(message, signature)

    def sign_with_public_key(secret_key: bytes, public_key: bytes, message: bytes) -> bytes:
        return bindings.crypto_sign(message, whole(secret_key) + whole(public_key))[:64]

    def agree(secret_key: bytes, public_key: bytes) -> bytes:
        return bindings.crypto_scalarmult(whole(secret_key), whole(public_key))

    refusals = (exceptions.CryptoError,)
    if primitive == "x25519":
        return Offer(nacl.__version__, [derive_public_key, agree], refusals)
    return Offer(nacl.__version__, [derive_public_key, sign, verify, sign_with_public_key], refusals)


def whole(key: bytes) -> bytes:
    """These bindings hand C a pointer with no length, so a shorter key would be read past its end."""
    if len(key) != 32:
        raise Unsupported
    return key


serve(offer_for)
