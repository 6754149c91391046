"""Which rows are samples for one problem."""

from collections.abc import Mapping

from .columns import GOLD, QUESTION, Row, first_value
from .loading import loading
from .messages import images_in, prompt_text

_PICTURES = ("image", "images", "video", "videos")
_BESIDE_A_PROMPT = ("step", "prompt_id", *GOLD.split("|"))
TELL_GROUPS_APART = (*_BESIDE_A_PROMPT, "group", *QUESTION.split("|"), *_PICTURES)


def group_of(row: Row, prompt: object, references: str = GOLD) -> str:
    """The same, on every rank, for the rows of one group. Where there is no prompt, the references must tell."""
    asked = prompt_text(prompt).strip() or prompt_text(first_value(row, QUESTION)).strip()
    names = _BESIDE_A_PROMPT if asked else ("step", "prompt_id", "group", *references.split("|"))
    cells = [f"{name}={_plain(row[name])}".strip() for name in names if row.get(name) is not None]
    pictures = [row[name] for name in _PICTURES if row.get(name) is not None] + images_in(prompt)
    return "\0".join([*cells, *map(digest, pictures), asked]).replace("\N{NO-BREAK SPACE}", " ")


def fingerprint(text: str) -> int:
    """Unlike `hash`, it is the same in every process."""
    with loading:
        import hashlib

    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def _plain(cell: object) -> object:
    """One reader keeps the digits of `1.10`, and another does not."""
    return float(cell) if isinstance(cell, float) else cell


def digest(picture: object) -> str:
    """By content, since each row holds a copy of its own."""
    if isinstance(picture, Mapping):
        return digest(list(picture.values()))
    if isinstance(picture, (list, tuple)):
        return ",".join(map(digest, picture))
    with loading:
        import hashlib

    picture = picture.numpy() if hasattr(picture, "numpy") else picture
    content = picture.tobytes() if hasattr(picture, "tobytes") else picture
    return hashlib.sha1(content if isinstance(content, bytes) else ascii(content).encode()).hexdigest()
