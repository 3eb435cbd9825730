"""Run ids that are easy to say and type, and that can never be a path."""

import re
import secrets
from collections.abc import Iterator

_ADJECTIVES = """
amber bold brave breezy bright brisk calm candid clever cosy crisp curious dapper deft eager early
fair fleet fond frank gentle glad golden grand happy hardy hazel humble jolly keen kind lively
loyal lucid lucky mellow merry mild misty modest neat nimble noble patient placid plucky polite proud
quick quiet rapid ready rosy silver sleek snowy spry steady sunny swift tidy vivid warm witty
"""
_ANIMALS = """
badger beaver bison camel condor crane cricket dingo dolphin eagle egret elk falcon ferret finch fox
gazelle gecko gibbon hare hawk heron ibex ibis jaguar kestrel koala lark lemur llama lynx magpie
marmot marten moose newt ocelot orca oriole osprey otter owl panda pelican penguin plover puffin puma
quail raven robin salmon seal sparrow stork swan tapir tern tiger toucan turtle walrus wren zebra
"""


def is_id(text: str) -> bool:
    return re.fullmatch(r"[a-z]{1,20}-[a-z]{1,20}(-[0-9]{1,9})?", text) is not None


def of_member(parent: str, number: int) -> str:
    """Members count from 1."""
    return f"{parent}_{number}"


def parent_of(id: str) -> str | None:
    """None unless this is the id of a member."""
    match = re.fullmatch(r"(.+)_[0-9]{1,3}", id)
    return match[1] if match and is_id(match[1]) else None


def place_of(id: str) -> str:
    """Its folder, within that of all runs."""
    return f"{parent}/{id}" if (parent := parent_of(id)) else id


def candidates() -> Iterator[str]:
    """Random ids without end. They gain a number once plain pairs prove scarce."""
    for _ in range(8):
        yield _pair()
    while True:
        yield f"{_pair()}-{secrets.randbelow(10_000)}"


def _pair() -> str:
    return f"{secrets.choice(_ADJECTIVES.split())}-{secrets.choice(_ANIMALS.split())}"
