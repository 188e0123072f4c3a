"""Calls of the cooperative groups API, listed by hand because its headers are templates throughout."""

from tests.cuda.dialect.calls import Function

_BLOCK, _GRID = "cg::this_thread_block()", "cg::this_grid()"
_WARP = f"cg::tiled_partition<32>({_BLOCK})"
_TILES = [_WARP, f"cg::tiled_partition<8>({_WARP})", "cg::this_thread()"]
_COALESCED = ["cg::coalesced_threads()", f"cg::labeled_partition({_WARP}, threadIdx.x % 3)"]
_PLACE = ["size()", "num_threads()", "thread_rank()"]
_OF_PART_OF_A_WARP = [
    *_PLACE,
    *("meta_group_size()", "meta_group_rank()", "shfl({0}, 5)", "shfl_up({0}, 2)", "shfl_down({0}, 3)"),
    *("any({0} > 99)", "all({0} != 1)", "ballot({0} & 1)", "match_any({0} & 3)"),
]
_COLLECTIVES = [
    *(f"reduce(GROUP, {{0}} >> 6, cg::{name}<int>())" for name in ("plus", "less", "greater")),
    *(f"reduce(GROUP, {{0}}, cg::bit_{name}<int>())" for name in ("and", "or", "xor")),
    *(f"{kind}_scan(GROUP, {{0}} >> 6)" for kind in ("inclusive", "exclusive")),
    "inclusive_scan(GROUP, {0}, cg::greater<int>())",
    "binary_partition(GROUP, {0} & 1).thread_rank()",
    "labeled_partition(GROUP, {0} & 3).size()",
]


def _function(name, result, parameters, form):
    return Function("cooperative groups", name, result, parameters, form)


def _of_whole_launch():
    for group in (_BLOCK, _GRID):
        for member in _PLACE:
            yield _function(member[:-2], "int", (), f"{group}.{member}")
    for group in (f"cg::tiled_partition({_BLOCK}, 4)", f"cg::thread_group({_BLOCK})", f"cg::thread_group({_WARP})"):
        for member in ("size", "thread_rank"):
            yield _function(member, "int", (), f"{group}.{member}()")
    for member in ("group_index", "thread_index", "group_dim", "dim_threads"):
        yield _function(member, "dim3", (), f"{_BLOCK}.{member}()")
    for member in ("block_index", "thread_index", "group_dim", "dim_blocks", "dim_threads"):
        yield _function(member, "dim3", (), f"{_GRID}.{member}()")
    for member in ("block_rank", "num_blocks", "is_valid"):
        yield _function(member, "int", (), f"{_GRID}.{member}()")
    for name in ("group_size", "thread_rank"):
        yield _function(name, "int", (), f"cg::{name}({_BLOCK})")
    yield _function("grid_group::sync", "void", (), f"{_GRID}.sync()")
    yield _function("barrier_arrive", "void", (), f"{_BLOCK}.barrier_wait({_BLOCK}.barrier_arrive())")
    copy = f"cg::memcpy_async({_BLOCK}, {{}} - threadIdx.x, {{}} - threadIdx.x, 200), cg::wait({_BLOCK})"
    yield _function("memcpy_async", "void", ("int*", "const int*"), copy)
    yield _function("wait_prior", "void", (), f"cg::wait_prior<0>({_BLOCK})")
    yield _function("this_cluster", "int", (), "cg::this_cluster().thread_rank()")
    yield _function("tiled_partition<64>", "int", (), f"cg::tiled_partition<64>({_BLOCK}).thread_rank()")


def _of_parts_of_a_warp():
    for group in _TILES[:2] + _COALESCED:
        for member in _OF_PART_OF_A_WARP:
            yield _function(member.partition("(")[0], "int", ("int",), f"{group}.{member}")
        for call in _COLLECTIVES:
            yield _function(call.partition("(")[0], "int", ("int",), "cg::" + call.replace("GROUP", group))
        yield _function("match_all", "int", ("int&",), f"{group}.match_all(threadIdx.x / 48, {{}})")
        yield _function("shfl", "double3", ("double3",), f"{group}.shfl({{}}, 1)")
        yield _function("invoke_one", "int", (), f"cg::invoke_one_broadcast({group}, [] {{{{ return 7; }}}})")
    for group in _TILES[:2]:
        yield _function("shfl_xor", "int", ("int",), f"{group}.shfl_xor({{}}, 3)")
    for group in _COALESCED:
        yield _function("tiled_partition", "int", (), f"cg::tiled_partition({group}, 4).thread_rank()")
    for member in _PLACE:
        yield _function(member[:-2], "int", (), f"{_TILES[2]}.{member}")
    for group in (_BLOCK, *_TILES, *_COALESCED, f"cg::tiled_partition({_BLOCK}, 4)"):
        yield _function("sync", "void", (), f"{group}.sync(), cg::sync({group})")


def functions():
    return [*_of_whole_launch(), *_of_parts_of_a_warp()]
