"""dissent's worker protocol. An operation's parameters are named after the fields that it takes."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import NamedTuple

# The fields that are one of a few words. All the others are bytes.
CHOICES = {"alphabet", "format"}


class Unsupported(Exception):
    """The API can't be given this input at all."""


class Offer(NamedTuple):
    """`refusals` are the exceptions by which the library turns an input down."""

    version: str
    operations: list[Callable[..., bytes | None]]
    refusals: tuple[type[Exception], ...]


def serve(offer_for: Callable[[str, str], Offer]) -> None:
    """Answers until the input ends."""
    _, _, primitive, mode = input().split()
    try:
        offer = offer_for(primitive, mode)
    except ImportError as error:
        print(f"missing the package {error.name}")
        return
    calls, greeting = {}, f"hello 1 {offer.version}"
    for call in offer.operations:
        name, fields = call.__name__.replace("_", "-"), call.__code__.co_varnames[: call.__code__.co_argcount]
        calls[name] = call, [str if field in CHOICES else unhex for field in fields]
        greeting += f" {name}:{','.join(fields)}"
    print(greeting, flush=True)
    answers: list[str] = []
    for line in sys.stdin:
        if line == "\n":
            print("".join(answers), flush=True)
            answers.clear()
            continue
        number, name, *values = line.split()
        call, readers = calls[name]
        try:
            answer = "ok " + (call(*[read(value) for read, value in zip(readers, values)]) or b"").hex()
        except Unsupported:
            answer = "unsupported"
        except Exception as error:  # noqa: BLE001 - any other is the subject's fault, and is reported
            answer = f"{'rejected' if isinstance(error, offer.refusals) else 'panic'} {error!a}"
        answers.append(f"{number} {answer}\n")


def unhex(value: str) -> bytes:
    """A dash stands for no bytes."""
    return b"" if value == "-" else bytes.fromhex(value)
