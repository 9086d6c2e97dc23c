from scoreseek.plurals import counted


def test_only_one_thing_is_singular():
    assert [counted(count, "hit") for count in (0, 1, 1200)] == ["0 hits", "1 hit", "1,200 hits"]
    assert [counted(count, "more staff") for count in (1, 2)] == ["1 more staff", "2 more staves"]
