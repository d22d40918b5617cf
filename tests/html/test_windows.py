"""The windows that are drawn for pooling and convolution."""

import shutil

import numpy as np

from tests.support.cases import node_case
from tests.support.html_page import cells, facts, make_page, open_case, run_answers
from tests.support.product import ROOT, run_config

# Steps through all wrong elements. For each: its index, and the cells drawn on every channel.
TOUR = """count => Array.from({length: count}, () => {
  const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
  const seen = {index: texts(".element h3")[0], about: texts(".window dd"), taps: [], weights: []};
  const channel = document.querySelector(".window input");
  for (let c = +(channel?.min ?? 0); c <= +(channel?.max ?? 0); ++c) {
    if (channel) channel.value = c;
    channel?.dispatchEvent(new Event("input"));
    seen.taps.push(texts(".planes .input .tap"));
    seen.weights.push(texts(".planes .weights td:not(.idle)"));
  }
  document.querySelector(".controls button:last-child").click();
  return seen;
})"""


def whole(*shape, dtype=np.float32):
    return np.random.default_rng(shape).integers(1, 10, shape).astype(dtype)


def tours(page, folder, cases):
    """For each case and element: the case, the report's entry, and what the page draws."""
    answers = {
        name: (case, [np.full(shape, -1, dtype)]) for name, (case, shape, dtype) in cases.items()
    }
    done = run_answers(folder, answers, "--max-elements", "all")
    url = make_page(folder / "out", folder / "page.html")
    for name, result in done.results("board").items():
        open_case(page, url, done.report, name)
        elements = result["outputs"][0]["elements"]
        assert len(elements) == np.prod(cases[name][1])
        for element, seen in zip(elements, page.evaluate(TOUR, len(elements))):
            assert seen["index"] == f"Element {element['index']}"
            yield name, element, seen


def test_the_example_shows_its_overhang_and_both_divisors(page, tmp_path):
    name = "test_averagepool_2d_ceil"
    done = run_config(ROOT / "examples" / "recorded" / "config.json", tmp_path / "out", "-k", name)
    page.goto(make_page(tmp_path / "out", tmp_path / "page.html"))
    page.get_by_role("link", name=name).click()
    page.locator('.map[aria-label^="Actual"] td').last.click()
    assert cells(page, "Error") == ["0", "2.5", "4", "7.5"]
    assert page.locator(".planes .inside.tap").all_text_contents() == ["11", "12", "15", "16"]
    assert page.locator(".planes .overhang.tap").count() == 5
    about = facts(page, ".window")
    assert about["Divisor"] == "4 = 4 inputs (overhang never counts)"
    assert (about["Average"], about["Actual fits"]) == (
        "54 / 4 = 13.5",
        "54 / 9 = 6, a divisor of 9",
    )
    colour = "e => getComputedStyle(e).backgroundColor"
    assert (
        len(set(page.locator(".window .legend i").evaluate_all(f"all => all.map({colour})"))) == 3
    )

    shutil.rmtree(tmp_path / "out" / "artifacts")
    open_case(
        page, make_page(tmp_path / "out", tmp_path / "bare.html"), done.report, name, "compiler"
    )
    assert facts(page, ".window")["Divisor"] == "6 = 6 inputs (overhang never counts)"
    assert "It is not drawn" in page.inner_text(".window")


def test_pooling_windows_agree_with_the_report(page, tmp_path):
    def pool(op, shape, output, **attributes):
        return node_case(op, 22, [whole(*shape)], **attributes), output, np.float32

    ceil = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1, 0, 1, 1], "ceil_mode": 1}
    cases = {
        "ceil": pool("AveragePool", (2, 2, 4, 5), (2, 2, 3, 3), **ceil),
        "counted": pool("AveragePool", (1, 1, 4, 5), (1, 1, 3, 3), count_include_pad=1, **ceil),
        "dilated": pool(
            "MaxPool", (1, 2, 6), (1, 2, 6), kernel_shape=[3], dilations=[2], pads=[2, 2]
        ),
        "sparse": pool(
            "MaxPool", (1, 1, 30), (1, 1, 2), kernel_shape=[3], dilations=[15], pads=[1, 1]
        ),
        "volume": pool(
            "AveragePool",
            (1, 1, 3, 3, 3),
            (1, 1, 3, 3, 3),
            kernel_shape=[2, 2, 2],
            auto_pad="SAME_LOWER",
        ),
        "global": pool("GlobalAveragePool", (1, 2, 3, 4), (1, 2, 1, 1)),
    }
    for name, element, seen in tours(page, tmp_path, cases):
        window, (taps,) = element["window"], seen["taps"]
        values = [float(text) for text in taps if text not in ("pad", "over")]
        drawn = len(values), taps.count("pad"), taps.count("over")
        assert drawn == (window["inputs"], window["padding"], window["overhang"]), (name, element)
        if "divisor" in window:
            assert seen["about"][1].startswith(f"{window['divisor']} = ")
            assert seen["about"][2].startswith(f"{sum(values):g} / {window['divisor']} = ")
        value = sum(values) / window["divisor"] if "divisor" in window else max(values)
        assert np.isclose(value, element["expected"]), (name, element)


def test_the_drawn_taps_and_weights_give_a_convolutions_value(page, tmp_path):
    def conv(op, x, w, output, **attributes):
        return node_case(op, 22, [whole(*x), whole(*w)], **attributes), output, np.float32

    integers = [whole(1, 2, 4, dtype=np.uint8), whole(1, 2, 3, dtype=np.uint8)]
    cases = {
        "grouped": conv(
            "Conv",
            (1, 4, 4, 4),
            (4, 2, 2, 3),
            (1, 4, 2, 2),
            group=2,
            strides=[2, 2],
            dilations=[2, 1],
            pads=[1, 1, 0, 1],
        ),
        "volume": conv(
            "Conv", (1, 1, 2, 2, 2), (1, 1, 2, 2, 2), (1, 1, 2, 2, 2), auto_pad="SAME_UPPER"
        ),
        "integer": (node_case("ConvInteger", 10, integers, pads=[1, 1]), (1, 1, 4), np.int32),
        "transposed": conv(
            "ConvTranspose",
            (1, 4, 2, 2),
            (4, 1, 3, 1),
            (1, 2, 4, 3),
            group=2,
            strides=[2, 2],
            pads=[1, 0, 0, 0],
        ),
    }
    for name, element, seen in tours(page, tmp_path, cases):
        total = 0
        for taps, weights in zip(seen["taps"], seen["weights"]):
            # A transposed convolution's kernel runs against its input.
            pairs = zip(taps, weights[::-1] if name == "transposed" else weights, strict=True)
            total += sum(int(tap) * int(weight) for tap, weight in pairs if tap != "pad")
        assert total == element["expected"], (name, element)
