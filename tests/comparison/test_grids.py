"""A grid is answered by factor, and a sweep says where its ranking changes. The effects are planted."""

import random
from itertools import product

import pytest

from rockslab.report.terminal import show_comparison
from rockslab.results.digest import Digest, Entry
from tests.comparison.digests import CASE, WORK, ask, host

FACTORS = {"compression_type": ["zstd", "lz4"], "block_size": ["4096", "16384"], "bloom_bits": ["0", "10"]}


def swept(factors, figures, repeats=3, seed=1, noise=0.01, hosts=("a",)):
    """`figures` gives the true metrics of a host at a point."""
    dice = random.Random(seed)
    points = [dict(zip(factors, values, strict=True)) for values in product(*factors.values())]
    digests = {}
    for name in hosts:
        entries = []
        for (place, point), repeat in product(enumerate(points), range(1, repeats + 1)):
            metrics = {
                metric: value * dice.lognormvariate(0, noise) for metric, value in figures(name, **point).items()
            }
            entries.append(Entry(place, "work", repeat, metrics, (), (), False))
        digests[name] = host(cpu_model=name)._replace(entries=entries)
    cases = [(CASE._replace(parameters=tuple(point.items())), {}) for point in points]
    return Digest("grid", cases, {"work": WORK}, digests, {}, axes=tuple(factors))


def codec_and_block(_, compression_type, block_size, bloom_bits):
    is_lz4, is_small = compression_type == "lz4", block_size == "4096"
    return {
        "ops_per_sec": 1000 * (2 if is_lz4 else 1) * (1.3 if is_small else 1),
        "p99_us": 50 * (1 if is_lz4 else 1.5) * (1 if is_small else 1.2),
        "database_bytes": 1e8 * (1.25 if is_lz4 else 1) * (1 if is_small else 1.1),
    }


@pytest.mark.parametrize("repeats", [1, 3])
def test_each_factor_gets_its_planted_effect_and_the_idle_one_is_named(repeats):
    answer = ask(swept(FACTORS, codec_and_block, repeats, noise=0.004)).answer
    effects = {effect.factor: effect for effect in answer.grid.effects}
    for factor, truth in (("compression_type", 2), ("block_size", 1 / 1.3), ("bloom_bits", 1)):
        low, high = effects[factor].result.interval
        assert low < truth < high
        assert not effects[factor].by_setting
    codec, block, idle = answer.sentences
    assert codec.startswith("compression_type=lz4 is ")
    assert "lower p99 and takes 25% more space" in codec
    assert block.startswith("block_size=4096 is ")
    assert idle == "bloom_bits made no difference to the throughput."


def test_only_the_points_that_nothing_beats_are_marked():
    comparison = ask(
        swept({name: FACTORS[name] for name in list(FACTORS)[:2]} | {"bloom_bits": ["0"]}, codec_and_block)
    )
    unbeaten = [point.values for point in comparison.answer.grid.points if point.is_unbeaten]
    assert [(point["compression_type"], point["block_size"]) for point in unbeaten] == [
        ("lz4", "4096"),
        ("zstd", "4096"),
    ]
    assert show_comparison(comparison, in_full=True).count("★") == 3  # The note has one.


def test_an_effect_that_depends_on_another_factor_is_given_for_each_of_its_values():
    def filter_helps_only_zstd(_, compression_type, block_size, bloom_bits):
        return {"ops_per_sec": 1000 * (2 if (compression_type, bloom_bits) == ("zstd", "10") else 1)}

    answer = ask(swept(FACTORS, filter_helps_only_zstd)).answer
    effect = next(effect for effect in answer.grid.effects if effect.factor == "bloom_bits")
    ratios = {setting: contrast.ratio for setting, contrast in effect.by_setting.items()}
    assert ratios == pytest.approx({"compression_type=zstd": 2, "compression_type=lz4": 1}, rel=0.03)
    assert "with compression_type=lz4" in " ".join(answer.sentences)


@pytest.mark.parametrize("repeats", [1, 3])
def test_noise_alone_seldom_gives_an_effect(repeats):
    runs = (swept(FACTORS, lambda *_, **__: {"ops_per_sec": 1000}, repeats, seed, noise=0.1) for seed in range(100))
    grids = [ask(digest).answer.grid for digest in runs]
    claims = [any(effect.result.kind.differs or effect.by_setting for effect in grid.effects) for grid in grids]
    assert sum(claims) <= 10


@pytest.mark.parametrize(
    ("speeds", "said"),
    [
        (
            {"1": 50, "2": 100, "4": 200, "16": 400},
            "The ranking changes: a leads at instances=1; b leads at instances=4, 16.",
        ),
        ({"1": 100, "2": 100, "4": 200, "16": 400}, ""),
    ],
)
def test_a_change_of_the_lead_along_a_sweep_is_named(speeds, said):
    def figures(name, instances):
        return {"ops_per_sec": speeds[instances] if name == "b" else 100}

    answer = ask(swept({"instances": list(speeds)}, figures, repeats=5, hosts="ab")).answer
    assert "".join(sentence for sentence in answer.sentences if "ranking changes" in sentence) == said
