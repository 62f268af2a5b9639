import numpy as np
import pytest

from samesense.index.neighbours import nearest


def clustered(count, width=32):
    """Unit vectors, about four near each of many centres."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(count // 4, width))
    vectors = centres[rng.integers(len(centres), size=count)] + rng.normal(0, 0.4, (count, width))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def lines(blocks):
    return {
        row: [other for other in line if other >= 0]
        for rows, found in blocks
        for row, line in zip(rows.tolist(), found.tolist(), strict=True)
    }


def by_brute_force(vectors, row, among, count, floor):
    cosines = vectors[among] @ vectors[row]
    return [int(among[at]) for at in np.argsort(-cosines)[:count] if cosines[at] >= floor]


def test_exact_search_of_earlier_rows_crosses_blocks():
    vectors = clustered(3000)
    rows = np.random.default_rng(1).permutation(3000)[:2500]
    found = lines(nearest(vectors, rows, None, 3, 0.7))
    assert found == {
        row: by_brute_force(vectors, row, rows[:at], 3, 0.7) for at, row in enumerate(rows)
    }


def test_exact_search_among_other_rows():
    vectors, among = clustered(2600), np.arange(2100)
    found = lines(nearest(vectors, np.arange(2100, 2600), among, 3, 0.5))
    assert found == {row: by_brute_force(vectors, row, among, 3, 0.5) for row in range(2100, 2600)}


@pytest.mark.parametrize("exact", [True, False])
def test_more_places_than_rows(exact):
    vectors = np.eye(4, dtype=np.float32)[[0, 0, 1]]
    rows = np.arange(3)
    assert lines(nearest(vectors, rows, None, 5, 0.5, exact=exact)) == {0: [], 1: [0], 2: []}
    assert lines(nearest(vectors, rows[1:], rows[:1], 5, -1, exact=exact)) == {1: [0], 2: [0]}
    assert lines(nearest(vectors, rows[:1], rows[:0], 5, -1, exact=exact)) == {0: []}


def test_approximate_search_finds_nearly_all_and_the_same_on_any_number_of_threads(capfd):
    vectors, rows = clustered(6000), np.arange(6000)
    exact = lines(nearest(vectors, rows, None, 5, 0.8))
    one, two = (lines(nearest(vectors, rows, None, 5, 0.8, exact=False, threads=n)) for n in (1, 2))
    assert one == two
    shared = sum(len({*exact[row]} & {*one[row]}) for row in exact)
    assert shared >= 0.98 * sum(map(len, exact.values())) > 3000
    assert all(other < row for row, line in one.items() for other in line)
    assert capfd.readouterr().err == ""


def test_equal_vectors_all_find_a_neighbour():
    vectors = np.tile(clustered(4)[:1], (3000, 1))
    found = lines(nearest(vectors, np.arange(3000), None, 2, 0.9, exact=False, threads=1))
    assert [row for row, line in found.items() if not line] == [0]


def test_approximate_search_tells_apart_a_few_rows_of_one_template():
    vectors, rng = clustered(6000, width=64), np.random.default_rng(1)
    first, second = np.arange(0, 6000, 20).reshape(2, -1)
    own = rng.normal(0, 0.02, (len(first), 64))
    template = vectors[7] + np.vstack([own, own + rng.normal(0, 0.008, own.shape)])
    vectors[::20] = template / np.linalg.norm(template, axis=1, keepdims=True)
    found = lines(nearest(vectors, np.arange(6000), None, 10, 0.7, exact=False))
    assert all(a in found[b] for a, b in zip(first, second, strict=True))
