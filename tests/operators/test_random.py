"""Any fair draw passes as a random output, and a wrong one is a mismatch."""

import numpy as np
import pytest

from tests.support.cases import f32, graph_case, node_case, noise, write_values
from tests.support.product import run

N = 2000
RNG = np.random.default_rng(0)
UNIT = RNG.random(N).astype(np.float32)
NORMAL = RNG.normal(size=N).astype(np.float32)
X = noise(N)
KEPT = UNIT >= 0.25
SCALED = X / np.float32(0.75)
P = np.linspace(0, 1, N, dtype=np.float32)
ONES = (UNIT < P).astype(np.float32)
CLASSES = np.where(UNIT < 0.25, 0, 2).astype(np.int32)[None]


def changed(values, index, value):
    values = values.copy()
    values.flat[index] = value
    return values


DROPOUT_INPUTS = [X, np.float32(0.25), np.array(True)]
MODELS = {
    "uniform": node_case("RandomUniform", 22, [], shape=[N], low=2.0, high=4.0),
    "normal": node_case("RandomNormal", 22, [], shape=[N], mean=1.0, scale=3.0),
    "bernoulli": node_case("Bernoulli", 22, [P]),
    "multinomial": node_case("Multinomial", 22, [f32([[0, -np.inf, np.log(3)]])], sample_size=N),
    "dropout": node_case("Dropout", 22, DROPOUT_INPUTS, outputs=2),
    "maskless": node_case("Dropout", 22, DROPOUT_INPUTS),
    "inference": node_case("Dropout", 22, DROPOUT_INPUTS[:2]),
    "downstream": graph_case(
        "g (float[N] x) => (float[] y) { r = RandomUniformLike(x) y = Add(r, x) }", 22, [X]
    ),
}
FAIR = {
    "uniform": [2 + 2 * UNIT],
    "normal": [1 + 3 * NORMAL],
    "bernoulli": [ONES],
    "multinomial": [CLASSES],
    "dropout": [SCALED * KEPT, KEPT],
    "maskless": [SCALED * KEPT],
    "downstream": [X + UNIT],
}
WRONG = {
    "uniform-above_high": [changed(2 + 2 * UNIT, 5, 4.0001)],
    "uniform-nan": [changed(2 + 2 * UNIT, 5, np.nan)],
    "uniform-all_equal": [np.full(N, 3, np.float32)],
    "uniform-half_the_range": [2 + UNIT],
    "uniform-wrong_type": [(2 + 2 * UNIT).astype(np.float64)],
    "uniform-wrong_shape": [2 + 2 * UNIT[1:]],
    "normal-scale_as_variance": [1 + 3**0.5 * NORMAL],
    "normal-without_mean": [3 * NORMAL],
    "normal-outlier": [changed(1 + 3 * NORMAL, 5, 40)],
    "bernoulli-fraction": [changed(ONES, 5, 0.5)],
    "bernoulli-impossible": [changed(ONES, 0, 1)],
    "bernoulli-inverted": [np.concatenate([ONES[:1], 1 - ONES[1:-1], ONES[-1:]])],
    "multinomial-impossible": [changed(CLASSES, 5, 1)],
    "multinomial-no_such_class": [changed(CLASSES, 5, 3)],
    "multinomial-swapped": [2 - CLASSES],
    "dropout-against_its_mask": [SCALED * KEPT, changed(KEPT, 5, not KEPT[5])],
    "dropout-unscaled": [X * KEPT, KEPT],
    "dropout-nothing_dropped": [SCALED, np.ones(N, bool)],
    "dropout-ratio_kept": [SCALED * ~KEPT, ~KEPT],
    "maskless-unscaled": [X * KEPT],
    "maskless-all_dropped": [X * 0],
    "inference-drops": [SCALED * KEPT],
    "downstream-out_of_reach": [X + UNIT + 2],
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("random")
    for name, outputs in (FAIR | WRONG).items():
        case = MODELS[name.split("-")[0]]
        case.write(folder / "cases" / name)
        recorded = folder / "recorded" / name / "test_data_set_0"
        recorded.mkdir(parents=True)
        write_values(recorded, "output", outputs, case.model.graph.output)
    backend = {"name": "board", "type": "recorded", "dir": "./recorded"}
    return run(folder, {"suites": ["./cases"], "backends": [backend]}).results("board")


@pytest.mark.parametrize("name", FAIR)
def test_a_fair_draw_passes(results, name):
    assert results[name]["status"] == "pass", results[name]
    assert "random_output" in results[name]["flags"]


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_draw_is_a_mismatch(results, name):
    assert results[name]["status"] == "mismatch", results[name]
