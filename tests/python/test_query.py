import numpy as np

from orrery_client import World


def test_many_rows_from_several_tables_are_exact(world: World) -> None:
    random = np.random.default_rng(1)
    count = 100_000
    # The shifts give varints of every length.
    bits = random.integers(0, 2**64, count, np.uint64) >> random.integers(0, 64, count, np.uint64)
    given = {"Scalars.a_u64": bits, "Account.gold": bits.view(np.int64) * (-1) ** np.arange(count)}
    ids = world.spawn_many(given)
    world.update(ids[::3], {"Marked": {}})

    result = world.query(*given)
    order = np.argsort(result["entity"])[np.argsort(np.argsort(ids))]
    assert result.matched == count
    for name, expected in {"entity": ids, **given}.items():
        assert np.array_equal(result[name][order], expected)
    limited = world.query(has="Marked", limit=5)
    assert (len(limited["entity"]), limited.matched) == (5, len(ids[::3]))


def test_optional_fields_are_masked_and_relations_have_their_own_rows(world: World) -> None:
    bare = world.spawn({"Account.gold": 1})
    full = world.spawn(
        {"Account.gold": 2, "Place.at.x": 3, "Marked": {}, "Owes": {bare: {"gold": 4}}}
    )
    world.spawn({"Place": {}})

    result = world.query("Account", optional=["Place.at.x", "Marked", "Owes"])
    assert list(result) == ["entity", "Account.gold", "Place.at.x", "Marked"]
    rows = sorted(zip(*(array.tolist() for array in result.values()), strict=True))
    assert rows == sorted([(bare, 1, None, False), (full, 2, 3, True)])
    owes = {name: array.tolist() for name, array in result.relations["Owes"].items()}
    assert owes == {"entity": [full], "target": [bare], "Owes.gold": [4]}
    assert world.query("Account", "Place")["entity"].tolist() == [full]
    assert world.query(has="Account", without="Owes")["entity"].tolist() == [bare]
    assert world.query(optional="Marked", entities=[])["Marked"].tolist() == []


def test_a_value_that_is_larger_than_a_response_arrives_whole(world: World) -> None:
    scrolls = [b"first", np.random.default_rng(2).bytes(4_500_001), b"last"]
    small, large = world.spawn({"Scrolls.all": [b"x"]}), world.spawn({"Scrolls.all": scrolls})
    result = world.query("Scrolls")
    found = dict(zip(result["entity"].tolist(), result["Scrolls.all"], strict=True))
    assert found == {small: [b"x"], large: scrolls}
