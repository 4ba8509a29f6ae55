"""What counts as a term in a column of text, which depends on its script."""

import re
import unicodedata
from functools import cache
from typing import Any

# Chinese characters and Japanese kana, of which a word has one or two.
_CHINESE_JAPANESE = (
    "\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9d"
    "\U00020000-\U0003ffff"
)
# These are written without spaces too: Thai, Lao, Tibetan, Burmese and Khmer.
_UNSPACED = _CHINESE_JAPANESE + "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
_LEAST_SHARE = 0.01  # a script in fewer of a column's texts is decoration, as in an emoticon


def term_settings(texts: list[str]) -> dict[str, dict[str, Any]]:
    """The arguments of a ``CountVectorizer`` for the texts' words, and of one for characters."""
    lowercase = is_prose(texts)
    words = {"analyzer": "word", "ngram_range": (1, 2), "min_df": 2, "lowercase": lowercase}
    characters = {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 3, "lowercase": lowercase}
    if _share_with(_UNSPACED + _combining_signs(), texts) >= _LEAST_SHARE:
        words["token_pattern"] = _word_pattern()
    if _share_with(_CHINESE_JAPANESE, texts) > 0.5:
        characters["ngram_range"] = (1, 2)
    return {"word": words, "characters": characters}


def is_prose(texts: list[str]) -> bool:
    """False for codes, such as a molecule's SMILES, in which letter case has a meaning."""
    return not any(texts) or _share_with(" " + _UNSPACED, texts) >= 0.5


def _share_with(characters: str, texts: list[str]) -> float:
    """The share of the texts, not counting empty ones, that have one of these characters."""
    pattern = re.compile(f"[{characters}]")
    n_found = sum(pattern.search(text) is not None for text in texts)
    return n_found / max(sum(map(bool, texts)), 1)


def _word_pattern() -> str:
    """A word includes its combining signs. In a script without spaces, each letter is a word."""
    sign = f"[{_combining_signs()}\u200c\u200d]"  # with the two joiners, which stand within words
    spaced_letter = rf"[^\W{_UNSPACED}]"
    return rf"(?=\w)[{_UNSPACED}]{sign}*|{spaced_letter}(?:{spaced_letter}|{sign})+"


@cache
def _combining_signs() -> str:
    """Vowel signs and accents, which Python's ``\\w`` does not match."""
    # The range ends before the selectors that choose an emoji's style.
    characters = map(chr, range(0x300, 0xFE00))
    return "".join(each for each in characters if unicodedata.category(each) in ("Mn", "Mc"))
