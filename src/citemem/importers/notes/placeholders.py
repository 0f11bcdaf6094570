"""Telling what a template put into a memory file from what someone wrote there."""

import hashlib
import re

from citemem.text.words import normalise

_BLANK = re.compile(
    r"(?i)\([^()]*(?:\([^()]*\)[^()]*)?\)|（[^（）]*）|\[[^\[\]]*\]|<[^<>@:]*>|\{\{?[^{}:]*\}\}?"
    r"|[\W_]*|tb[dc]|todo|n/?a|unknown|(?:none|nothing)(?: \w+)? yet"
    r"|not (?:set|specified|known)(?: yet)?"
)
_ABOUT_THE_FILE = re.compile(
    r"(?i)(?:(?:edit|update|customi[sz]e|save|use) )?this (?:file|document)\b"
    r"|(?:auto(?:matically)?[- ](?:populated|generated|updated|managed) by|last updated)\b"
    r"|(?:replace|delete|fill in) (?:the|this) (?:example|placeholder|section|template)"
    r"|.{0,80}\b(?:goes? here|will (?:appear|be added) here)\W*$|\w+ (?:\.\.\.|…)$"
    r"|(?:add|write|describe|list) .{0,80} here\W*$"
    r"|(?:i am|i'm|you are) [\w -]{1,30}[^,]{0,3}, an? [\w ,-]{0,40}\bassistant\b"
)
# Stock lines that read like real ones, from the templates of nanobot (0.1.4 to 0.3.5) and OpenClaw.
# They are others' sentences, so only `stock_digest` of each is kept.
_STOCK = frozenset(
    """005bee6be4 008925f06a 0c96358048 0edf01823e 27416231ac 2f181493c9 318823f1e0 3244416b1b
    3269f6ad4f 3d5c894ec7 56650315c5 5b0da4758b 5e86c5cee8 6cc9839e86 76cebdd2a6 8da67a9dde
    93173eb7d3 98352f23c7 9c797ede7b 9cdb96ff06 a57a0f9444 a76e8861fd adcefccd3e af85524923
    b0663018ea c6c45d8435 cece050957 e4aa712cb0 ebc31c6778
    """.split()  # noqa: SIM905
)


def stock_digest(text: str) -> str:
    return hashlib.sha256(normalise(text).encode("utf-8", "replace")).hexdigest()[:10]


def is_placeholder(text: str) -> bool:
    """Whether an entry is a blank to fill in, a remark about the file, or a stock line."""
    bare = text.strip("*_ ")
    label, colon, value = bare.replace("：", ":").partition(":")
    is_unfilled = bool(colon) and len(label) <= 60 and _BLANK.fullmatch(value.strip("*_ ."))
    return bool(
        is_unfilled
        or _BLANK.fullmatch(bare)
        or _ABOUT_THE_FILE.match(bare)
        or stock_digest(text) in _STOCK
    )
