"""Find `<answer>` blocks."""


def last_block(
    text: str, start: int = 0, closed_after: int = 0, *, may_be_blank: bool = False
) -> tuple[int, int] | None:
    """Where the content of the last block starts and ends."""
    end = len(text)
    while (close := text.rfind("</answer>", closed_after, end)) >= 0:
        end = text.rfind("<answer>", start, close)
        if end < 0:
            break
        begin = end + len("<answer>")
        close = text.find("</answer>", begin)
        if may_be_blank or text[begin:close].strip():
            return begin, close
    return None
