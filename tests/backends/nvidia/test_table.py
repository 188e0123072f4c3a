from docs import support_page


def test_the_table_shows_which_back_ends_have_each_function():
    rows = support_page.page().splitlines()
    assert "| `hipGetDeviceProperties` | yes | yes | yes |" in rows  # under another symbol
    assert "| `hipCreateTextureObject` | yes | yes |  |" in rows
    assert "| `hipblasSaxpyBatched` | yes |  | yes |" in rows
    assert "| `hipTexRefSetArray` | yes |  |  |" in rows
    assert "| hiprtc | 18 | 18 | 18 |" in rows
