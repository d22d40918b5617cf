"""Attention, FlexAttention, LinearAttention and RotaryEmbedding."""

import itertools

import numpy as np
import onnx

from tests.support.cases import dtypes_of, f32, i64, node_case, noise

PREVIEW = "ai.onnx.preview"
BOTH_SIGNS = "the weighted values have both signs"


def eighths(*shape, seed=0):
    """Noise that every floating type holds exactly."""
    return np.round(4 * noise(*shape, seed=seed)) / 8


def packed(x):
    return x.transpose(0, 2, 1, 3).reshape(x.shape[0], x.shape[2], -1)


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def typed(values, dtype):
    return [None if value is None else value.astype(dtype) for value in values]


Q, K, V = eighths(2, 4, 3, 4), eighths(2, 2, 5, 4), eighths(2, 2, 5, 6)
SCORES = np.float64(Q) @ K.repeat(2, 1).swapaxes(2, 3) / 2


def attend(scores):
    return softmax(scores) @ V.repeat(2, 1)


def attention_sweep():
    masks = [None, (3, 0), (1, 3, 0), (2, 1, 3, 0)]
    for seed, (heads, past, mask, causal) in enumerate(
        itertools.product((1, 2, 4), (0, 2), masks, (0, 1))
    ):
        q, k, v = (
            noise(*shape, seed=seed) for shape in [Q.shape, (2, heads, 5, 4), (2, heads, 5, 6)]
        )
        options = {"is_causal": causal, **({"scale": 0.3} if seed % 3 == 0 else {})}
        if seed % 4 < 2:
            q, k, v = map(packed, (q, k, v))
            options |= {"q_num_heads": 4, "kv_num_heads": heads}
        inputs = [q, k, v, None if mask is None else noise(*mask[:-1], 5 + past, seed=seed)]
        if mask and seed % 5 < 2:
            inputs[3] = (inputs[3] > 0) | (np.arange(5 + past) == 0)
        if past:
            inputs += [noise(2, heads, past, 4), noise(2, heads, past, 6)]
        yield node_case("Attention", 23 + seed % 2, inputs, outputs=3 if past else 1, **options)
    yield node_case("Attention", 23, [Q, K, V], softcap=0.5)
    yield node_case("Attention", 23, [8 * Q, 8 * K, V], softmax_precision=1)
    yield node_case("Attention", 23, typed([Q, K, V], np.float16))
    # The first query sees no key, so its output is not judged.
    yield node_case("Attention", 23, [Q, K, V, np.arange(15).reshape(3, 5) >= 5])


def attention_values():
    for version in (23, 24):
        for dtype in dtypes_of("Attention", version, "T1"):
            expected = typed([attend(SCORES)], dtype)
            cancels = BOTH_SIGNS if dtype == np.float64 else ""
            yield node_case(
                "Attention", version, typed([Q, K, V], dtype), expected, cancels=cancels
            )
    mask, lengths = noise(4, 3, 5, dtype=np.int32) % 3, i64(2, 4)
    unpadded = np.where(np.arange(5) < lengths.reshape(2, 1, 1, 1), SCORES, -np.inf)
    for inputs, scores, limit in [
        ([Q, K, np.float64(V)], SCORES, "its V must have the type of Q"),
        ([Q, K, V, mask], SCORES + mask, ""),
        ([Q, K, V, None, None, None, lengths], unpadded, "1.24 ignores nonpad_kv_seqlen"),
    ]:
        expected = [np.float32(attend(scores))]
        yield node_case("Attention", 24, inputs, expected, onnxruntime_differs=limit)

    # The cap comes before the mask, so it cannot bring a masked key back.
    capped = np.tanh(SCORES / 0.5) * 0.5
    biased = np.where(np.tri(3, 5), capped, -np.inf)
    for mode, stage in enumerate([SCORES, capped, biased, softmax(biased)]):
        yield node_case(
            "Attention", 24, [Q, K, V], typed([attend(biased), K, V, stage], np.float32),
            is_causal=1, softcap=0.5, qk_matmul_output_mode=mode,
            onnxruntime_differs="it applies the cap after the mask",
        )  # fmt: skip

    for keys, flags in [(3, ()), (1, ("spec_ambiguous",))]:
        expected = np.float32(attend(np.where(np.arange(5) < keys, SCORES, -np.inf)))
        yield node_case(
            "Attention", 24, [Q, K, V, np.ones((3, keys), bool)], [expected], flags=flags,
            onnxruntime_differs="it refuses a mask that is shorter than the keys",
        )  # fmt: skip


def flex_attention():
    def modifier(body):
        return onnx.parser.parse_graph(f"g (float[B,H,L,S] x) => (float[B,H,L,S] y) {{ {body} }}")

    def case(inputs, expected, **options):
        return node_case("FlexAttention", 1, inputs, expected, domain=PREVIEW, **options)

    for dtype in dtypes_of("FlexAttention", 1, "T1", PREVIEW):
        yield case(typed([Q, K, V], dtype), typed([attend(SCORES)], dtype), cancels=BOTH_SIGNS)
    # softmax_precision keeps the weights, and so their squares, in float32.
    y = np.float64(np.float32(softmax(np.abs(2 * SCORES))) ** 2) @ V.repeat(2, 1)
    modifiers = {"score_mod": modifier("y = Abs(x)"), "prob_mod": modifier("y = Mul(x, x)")}
    yield case(typed([Q, K, V], np.float64), [y], scale=1.0, softmax_precision=1, **modifiers)
    yield case([Q, K, V], [Q], score_mod=modifier("y = Transpose(x)"), invalid="score_mod")
    yield case([packed(Q), K, V], [Q], invalid="rank 4")


def linear_attention():
    q, k, v = np.float64(Q), eighths(2, 2, 3, 4, seed=1) / 2, eighths(2, 2, 3, 6)
    past, decay, beta = eighths(2, 2, 4, 6), -abs(eighths(2, 2, 3, 4)), abs(eighths(2, 2, 3, 1))
    heads = {"q_num_heads": 4, "kv_num_heads": 2}
    for rule in ("linear", "gated", "delta", "gated_delta"):
        state, y = np.float64(past), []
        for t in range(3):
            key, update = k[:, :, t, :, None], v[:, :, t, None]
            if "gated" in rule:
                state = state * np.exp(np.float64(decay[:, :, t, :, None]))
            if "delta" in rule:
                update = beta[:, :, t, None] * (update - key.swapaxes(2, 3) @ state)
            state = state + key * update
            y.append(q[:, :, t, None] @ state.repeat(2, 1) / 2)
        inputs = [packed(q), packed(k), packed(v), past]
        inputs += [packed(decay) if "gated" in rule else None]
        inputs += [packed(beta) if "delta" in rule else None]
        for dtype in dtypes_of("LinearAttention", 27):
            expected = typed([packed(np.concatenate(y, 2)), state], dtype)
            options = {"update_rule": rule, "chunk_size": 2, **heads}
            yield node_case("LinearAttention", 27, typed(inputs, dtype), expected, **options)

    inputs = typed(inputs, np.float32)
    for broken, rule in [
        (inputs[:4], "needs decay"),
        (inputs[:5], "needs beta"),
        ([*inputs[:3], past[0], *inputs[4:]], "past_state"),
        ([*inputs[:4], packed(v), inputs[5]], "decay must"),
        ([*inputs[:5], packed(v)], "beta must"),
    ]:
        yield node_case("LinearAttention", 27, broken, outputs=2, invalid=rule, **heads)


def rotary_embedding():
    for interleaved, rotated, has_ids, is_packed in itertools.product(
        (0, 1), (0, 4), *[(0, 1)] * 2
    ):
        x = noise(2, 3, 4, 6)
        shape = (7, rotated // 2 or 3) if has_ids else (2, 4, rotated // 2 or 3)
        inputs = [packed(x) if is_packed else x, noise(*shape), noise(*shape, seed=1)]
        inputs += [noise(2, 4, dtype=np.int64) % 7] if has_ids else []
        options = {"interleaved": interleaved, "rotary_embedding_dim": rotated, "num_heads": 3}
        yield node_case("RotaryEmbedding", 23, inputs, **options)
    x, cosine, sine = f32([[[[1, 2]]]]), f32([[[3]]]), f32([[[4]]])
    for dtype in dtypes_of("RotaryEmbedding", 23):
        expected = [np.array([[[[-5, 10]]]], dtype)]
        yield node_case("RotaryEmbedding", 23, typed([x, cosine, sine], dtype), expected)
    for inputs, rule in [
        ([x, cosine[0], sine[0], i64([[1]])], "position 1"),
        ([x[0], cosine, sine], "num_heads"),
        ([noise(1, 1, 1, 3), cosine, sine], "even"),
        ([noise(1, 1, 1, 4), cosine, sine], "half"),
    ]:
        yield node_case("RotaryEmbedding", 23, inputs, invalid=rule)


def invalid_attention():
    for inputs, options in [
        ([Q[:, :3], K, V], {"invalid": "multiple"}),
        ([Q, V, V], {"invalid": "K must"}),
        ([Q, K, V[:, :, :4]], {"invalid": "V must"}),
        ([packed(Q), packed(K), packed(V)], {"invalid": "q_num_heads"}),
        ([Q, K, V, None, K], {"invalid": "together"}),
        ([Q, K, V, None, V, V], {"invalid": "past_key"}),
        ([Q, K, V, noise(3, 6)], {"invalid": "broadcast"}),
        ([Q, K, V, None, None, None, i64(1, 6)], {"invalid": "nonpad_kv_seqlen"}),
        ([Q, K, V], {"qk_matmul_output_mode": 4, "invalid": "mode"}),
        ([Q, K, V], {"softmax_precision": 6, "invalid": "softmax_precision"}),
    ]:
        yield node_case("Attention", 24, inputs, [Q], **options)


def cases():
    yield from attention_sweep()
    yield from attention_values()
    yield from flex_attention()
    yield from linear_attention()
    yield from rotary_embedding()
    yield from invalid_attention()
