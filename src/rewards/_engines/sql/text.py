"""Read as much of a query as grading needs. SQLite does the parsing."""

import re

_COMMENT = r"--[^\n]*+|/\*.*?(?:\*/|\Z)"
_QUOTED = r"""'[^']*+'|"[^"]*+"|`[^`]*+`|\[[^\]]*+\]"""
_TOKEN = re.compile(rf"{_COMMENT}|{_QUOTED}|(?P<kept>\w++|[()])", re.DOTALL)
_MAIN = re.compile(
    rf"""(?i)(?P<main>\bmain\b|"main"|`main`|\[main\])(?P<dot>\s*+\.)?|{_COMMENT}|{_QUOTED}""", re.DOTALL
)
_QUERY_START = re.compile(rf"(?:\s|{_COMMENT})*+(?:select|with|values)\b", re.DOTALL | re.IGNORECASE)


def starts_like_a_query(text: str) -> bool:
    return bool(_QUERY_START.match(text))


def sorts_its_rows(query: str) -> bool:
    """Whether the outermost query has an `ORDER BY`. One in a subquery or a window does not order the result.

    >>> sorts_its_rows("SELECT a FROM t ORDER BY a"), sorts_its_rows("SELECT rank() OVER (ORDER BY a) FROM t")
    (True, False)
    """
    depth = 0
    for token in _TOKEN.findall(query):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token.lower() == "order":  # a reserved word, so it can only start that clause
            return True
    return False


def on_temporary_tables(query: str) -> str:
    """Replace the schema `main` by `temp`. A query that uses `main` as the name of anything else is left as it is.

    >>> on_temporary_tables("SELECT 'main.c' FROM main.files"), on_temporary_tables("SELECT main.a FROM t AS main")
    ("SELECT 'main.c' FROM temp.files", 'SELECT main.a FROM t AS main')
    """
    if any(token["main"] and not token["dot"] for token in _MAIN.finditer(query)):
        return query
    return _MAIN.sub(lambda token: "temp." if token["main"] else token[0], query)
