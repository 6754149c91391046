"""Tell which rows are samples for the same problem, and so form a group."""

from collections.abc import Mapping

from rewards._reading.messages import images_in, prompt_text
from rewards._runtime.loading import loading

from .columns import GOLD, QUESTION, Column, Row

_PICTURES = ("image", "images", "video", "videos")
_BESIDE_A_PROMPT = ("step", "prompt_id", *GOLD)
TELL_GROUPS_APART = (*_BESIDE_A_PROMPT, "group", *QUESTION, *_PICTURES)
"""The columns that, with the prompt, tell one group from another."""


def group_of(row: Row, prompt: object, references: Column = GOLD) -> str:
    """Return a key that the samples for one problem share on every rank. With no prompt, the references are used."""
    asked = prompt_text(prompt).strip() or prompt_text(QUESTION.value_in(row)).strip()
    names = _BESIDE_A_PROMPT if asked else ("step", "prompt_id", "group", *references)
    cells = [f"{name}={_plain(row[name])}".strip() for name in names if row.get(name) is not None]
    pictures = [row[name] for name in _PICTURES if row.get(name) is not None] + images_in(prompt)
    return "\0".join([*cells, *map(digest, pictures), asked]).replace("\N{NO-BREAK SPACE}", " ")


def fingerprint(text: str) -> int:
    """Return a 64-bit hash that, unlike `hash`, is the same in every process."""
    with loading:
        import hashlib

    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def _plain(cell: object) -> object:
    """Convert a subclass of float that keeps its spelling to a plain float, so that `1.10` and `1.1` give one key."""
    return float(cell) if isinstance(cell, float) else cell


def digest(picture: object) -> str:
    """Return a hash of a picture's content. Its identity would not do, since each row holds its own copy."""
    if isinstance(picture, Mapping):
        return digest(list(picture.values()))
    if isinstance(picture, (list, tuple)):
        return ",".join(map(digest, picture))
    with loading:
        import hashlib

    picture = picture.numpy() if hasattr(picture, "numpy") else picture
    content = picture.tobytes() if hasattr(picture, "tobytes") else picture
    return hashlib.sha1(content if isinstance(content, bytes) else ascii(content).encode()).hexdigest()
