"""The string operators and TfIdfVectorizer."""

from itertools import product

import numpy as np

from tests.support.cases import f32, i64, node_case, noise


def strings(*values):
    return np.array(values[0] if isinstance(values[0], list) else values, object)


def matches_and_joins():
    words = strings([["", "abc", "ABC", "a\nc"], ["é", "xabc", "abcabc", "12"]])
    for pattern in "", "a.c", "(?is)a.c", "(abc)+|.", r"\pL*", r"\d{2}$":
        yield node_case("RegexFullMatch", 20, [words], pattern=pattern)
    for pattern in "(", r"(a)\1", "a(?=b)":
        yield node_case("RegexFullMatch", 20, [words], pattern=pattern, invalid="RE2")
    for other in np.array("ü", object), strings([["x"], [""]]), words:
        yield node_case("StringConcat", 20, [words, other], [words + other])
    yield node_case("StringConcat", 20, [words, strings("a", "b")], invalid="broadcast")


def normalizer_case(words, expected, **options):
    if options.get("locale") != "C":
        options["onnxruntime_unsteady"] = "it fails unless the machine has the locale installed"
    return node_case("StringNormalizer", 10, [strings(words)], [strings(expected)], **options)


def normalizers():
    words = ["École", "ÉCOLE", "Привет", "the"]
    yield normalizer_case(words, words)
    yield normalizer_case(words, ["école", "école", "привет", "the"], case_change_action="LOWER")
    yield normalizer_case(
        [words], [["ПРИВЕТ", "THE"]], case_change_action="UPPER", stopwords=["école"]
    )
    yield normalizer_case(words, words[1:], stopwords=["École", "THE"], is_case_sensitive=1)
    yield normalizer_case(words, [""], stopwords=words)
    yield normalizer_case([words], [[""]], stopwords=words)
    yield normalizer_case(["grüßen"], ["GRÜßEN"], case_change_action="UPPER", locale="de_DE")
    yield normalizer_case(["iı"], ["İI"], case_change_action="UPPER", locale="tr_TR.UTF-8")
    yield normalizer_case(["İI"], ["iı"], case_change_action="LOWER", locale="tr")
    yield normalizer_case(["Éa"], ["Éa"], case_change_action="LOWER", locale="C")
    yield node_case("StringNormalizer", 10, [strings([["a"], ["b"]])], invalid=r"\[1, C\]")
    yield node_case("StringNormalizer", 10, [strings("a")], case_change_action="X", invalid="LOWER")


def split_case(text, pieces, **options):
    expected = [strings([pieces]), i64(len(pieces))]
    return node_case("StringSplit", 20, [strings(text)], expected, **options)


def splits():
    lines = strings([["a,b,,c", ",x,", "a b  c"], ["ééé", "  a,,,b c", "a"]])
    for delimiter, maxsplit in product([None, "", ",", ",,", "é", " "], [None, 0, 1, 2]):
        yield node_case(
            "StringSplit", 20, [lines], outputs=2, delimiter=delimiter, maxsplit=maxsplit
        )
    yield node_case("StringSplit", 20, [np.array("a b", object)], outputs=2)
    yield split_case("  ", [])
    yield split_case(" a b c ", ["a", "b c"], maxsplit=1, flags=("spec_ambiguous",))
    only_spaces = "tabs and newlines are whitespace too"
    yield split_case("a\tb\r\nc", ["a", "b", "c"], onnxruntime_differs=only_spaces)
    yield split_case("a\u2003b", ["a", "b"], onnxruntime_differs=only_spaces)
    yield split_case("", [""], delimiter=",", onnxruntime_differs="it finds no substring in ''")


def gram_case(x, expected=None, **options):
    pool = [0, 1, 2, 0, 1, 1, 1, 2, 0, 0, 1, 2, 1, 1, 1]
    if x.dtype == object:
        options.setdefault("pool_strings", ["a" * n + "a" for n in pool])
    else:
        options.setdefault("pool_int64s", pool)
    defaults = {"mode": "TF", "min_gram_length": 1, "max_gram_length": 3, "max_skip_count": 0}
    defaults |= {"ngram_counts": [0, 3, 9], "ngram_indexes": list(range(8))}
    return node_case("TfIdfVectorizer", 9, [x], expected, **(defaults | options))


def grams():
    tokens = noise(3, 20, dtype=np.int64) % 4
    weights = [0.1, 0.7, 2.0, -1.0, 0.3, 5.0, 1.5, 0.9]
    for mode, (low, high), skips in product(
        ["TF", "IDF", "TFIDF"], [(1, 1), (1, 3), (2, 2), (3, 3)], [0, 2, 50]
    ):
        lengths = {"min_gram_length": low, "max_gram_length": high}
        yield gram_case(tokens, mode=mode, max_skip_count=skips, weights=weights, **lengths)
    yield gram_case(tokens[0].astype(np.int32), mode="IDF")
    yield gram_case(
        np.vectorize(lambda n: "a" * n + "a", otypes=[object])(tokens), max_skip_count=1
    )
    yield gram_case(tokens, ngram_indexes=[9, 0, 1, 4, 3, 2, 11, 7])
    yield gram_case(tokens[:, :0], [np.zeros((3, 8), np.float32)])
    yield gram_case(
        i64(0, 0, 2),
        [f32(0, 0, 0, 0, 0, 2, 0, 0.2)],
        mode="TFIDF",
        weights=weights,
        ngram_indexes=list(range(7, -1, -1)),
        onnxruntime_differs="weights are in the order of the pool, not of the output",
    )
    for options, rule in (
        ({"mode": "BM25"}, "mode"),
        ({"min_gram_length": 0}, "gram lengths"),
        ({"max_skip_count": -1}, "negative"),
        ({"ngram_counts": [0, 4, 9]}, "not whole"),
        ({"ngram_counts": [0, 3, 99]}, "ascending"),
        ({"ngram_indexes": [0]}, "one entry for each"),
        ({"ngram_indexes": [-1] * 8}, "out of range"),
        ({"mode": "IDF", "weights": [1.0]}, "weights"),
        ({"pool_strings": ["a"]}, "exactly one"),
    ):
        yield gram_case(tokens, invalid=rule, **options)


def cases():
    for group in matches_and_joins, normalizers, splits, grams:
        yield from group()
