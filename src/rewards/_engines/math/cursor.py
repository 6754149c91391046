"""The parser's position in a list of tokens, with limits on nesting depth and on the number of steps."""

from .limits import MAX_DEPTH, MAX_TOKENS, TooLarge, Unreadable
from .tokens import Token

END = Token("symbol", "")
_MAX_STEPS = 10 * MAX_TOKENS  # an item is read again for each choice of its ± signs


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = [*tokens, END]
        self.at = 0
        self.token = self.tokens[0]
        self.depth = 0
        self._steps = 0

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else END

    def ahead(self, count: int) -> list[str]:
        """Return the texts of the next tokens, starting with the current one."""
        return [token.text for token in self.tokens[self.at : self.at + count]]

    def move_to(self, at: int) -> None:
        self.at = at
        self.token = self.tokens[at]

    def take(self) -> str:
        """Return the current token's text and advance to the next token."""
        token = self.token
        if token is END:
            raise Unreadable
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise TooLarge
        self.at += 1
        self.token = self.tokens[self.at]
        return token.text

    def accept(self, text: str) -> bool:
        if self.token.text != text:
            return False
        self.take()
        return True

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise Unreadable

    def descend(self) -> None:
        """Go one nesting level deeper. The caller must restore `depth` afterwards."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise TooLarge

    def take_group(self) -> list[Token]:
        """Consume one argument (a group in braces, or a single token) and return its tokens unparsed."""
        start, braces = self.at, 0
        while True:
            braces += {"{": 1, "}": -1}.get(self.take(), 0)
            if braces <= 0:
                break
        if braces:
            raise Unreadable
        return self.tokens[start + 1 : self.at - 1] if self.at - start > 1 else self.tokens[start : self.at]
