"""A description that moves to a newer ROCm keeps the names that programs use."""

from codegen.description import ctype, model
from codegen.description.upgrade import keeping_names
from tests.support.small_headers import describe

OLD = """
#define GONE 3
enum kind { stays, dropped = 7 };
typedef struct config_v1 { long size; } config;
int removed(int a);
int f(config *settings, int sendcount);
int reordered(int m, int n);
"""
NEW = """
enum kind { stays, added };
typedef struct config_v2 { long size; } config;
int f(config *settings, int count);
int reordered(int n, int m);
"""


def test_what_the_newer_headers_drop_or_rename_is_kept(tmp_path):
    kept = keeping_names(describe(tmp_path / "old", OLD), describe(tmp_path / "new", NEW))
    assert [(each.name, each.value) for each in kept.all(model.Constant)] == [("GONE", 3)]
    assert kept.types["kind"].members == {"stays": 0, "added": 1, "dropped": 7}
    assert kept.declaration(ctype.Named("config_v1")).name == "config_v2"
    assert {name: [param.name for param in each.params] for name, each in kept.functions.items()} == {
        "removed": ["a"],
        "f": ["settings", "sendcount"],
        "reordered": ["n", "m"],
    }


def test_extracting_again_changes_nothing(tmp_path):
    new = describe(tmp_path / "new", NEW)
    kept = keeping_names(describe(tmp_path / "old", OLD), new)
    assert keeping_names(kept, new) == kept
