"""The generator on small headers, each with one of the traps in ROCm's."""

import dataclasses

import pytest

from codegen.description import ctype, model, storage
from codegen.description.ctype import parse
from codegen.errors import GenerationError
from tests.codegen import layout_program
from tests.support.small_headers import describe, read_text


def by_name(description):
    return {each.name: each for each in description.declarations}


def left_out(description):
    return {each.name: each.reason for each in description.all(model.Skipped)}


def compiler_finds(description, folder):
    (folder / "out").mkdir(exist_ok=True)
    return layout_program.check(description, ["demo.h"], [f"-I{folder}"], folder / "out")[0]


def test_a_macro_gives_a_function_its_name_and_leaves_it_its_symbol(tmp_path):
    found = describe(tmp_path, "int query(short *old);\n#define query queryR0600\nint query(long *now);")
    assert {name: each.symbol for name, each in found.functions.items()} == {"query": "queryR0600"}
    assert found.functions["query"].params == (model.Param("now", parse("long *")),)


def test_headers_that_are_not_legal_c_are_read_with_their_defaults(tmp_path):
    found = describe(
        tmp_path,
        """enum mode { fast = 3 }; struct queue;
        int go(mode how = fast, queue *on = nullptr, void *data = 0, float scale = 0.5f, int grid[3] = 0);""",
    )
    assert [param.default for param in found.functions["go"].params[:4]] == [3, 0, 0, 0.5]
    assert found.functions["go"].params[4].type == parse("int *")


def test_only_unmangled_functions_are_kept(tmp_path):
    text = """extern "C" int take(void **p); template <class T> int take(T **p); int take(int, int);
        int mangled(int); template <class T> struct box {}; namespace inner { int hidden(); }
        extern "C" int print(const char *, ...); static inline int twice(int n) { return 2 * n; }"""
    found = read_text(tmp_path, text).description
    assert [(name, len(each.params)) for name, each in found.functions.items()] == [("take", 1)]
    assert left_out(found) == {
        "mangled": "C++ linkage",
        "box": "C++ template",
        "inner": "C++ namespace",
        "print": "variadic",
        "twice": "inline only",
    }


def test_a_function_known_to_lack_c_linkage_keeps_its_mangled_symbol(tmp_path):
    found = read_text(tmp_path, "int launch(unsigned n);", mangled=["launch"]).description
    assert found.functions["launch"].symbol == "_Z6launchj"


def test_an_error_stops_generation_with_its_file_and_line(tmp_path):
    with pytest.raises(GenerationError, match=r"demo\.h:2: unknown type name 'nonsense'"):
        read_text(tmp_path, "int fine(void);\nnonsense broken(int);\n")


def test_the_compilers_own_headers_are_found(tmp_path):
    found = read_text(tmp_path, '#include <stddef.h>\n#include <stdint.h>\nextern "C" uint8_t f(size_t n);').description
    assert found.functions["f"] == model.Function("f", parse("uint8_t"), (model.Param("n", parse("size_t")),))


def test_alignment_is_that_of_cpp_and_empty_parentheses_take_nothing(tmp_path):
    found = describe(
        tmp_path,
        """#ifdef __cplusplus
        #define WIDE alignas(16)
        #else
        #define WIDE
        #endif
        typedef struct WIDE { double x, y; } pair; typedef struct { char tag; pair z; } holder; int start();""",
    )
    assert (found.types["pair"].align, found.types["holder"].fields[1].offset) == (16, 16)
    assert found.functions["start"].params == ()
    assert not compiler_finds(found, tmp_path)


NESTED = """typedef struct node {
    char kind;
    union { long long whole; struct { short low, high; }; };
    struct { unsigned char a; unsigned short b; } flags;
    unsigned first : 1, : 2, second : 3, : 0, third : 5;
    struct node *next;
    void (*done)(int);
    float grid[2][3];
} node;
struct __attribute__((packed)) tight { char a; int b; };
enum colour { red = -1, green = 5 };
#define LIMIT 12"""


def test_anonymous_members_unnamed_types_and_bit_fields(tmp_path):
    found = describe(tmp_path, NESTED)
    places = {f.name: (f.offset, f.bits) for f in found.flat_fields(found.types["node"]) if f.name != "next"}
    assert places == {
        "kind": (0, 0), "whole": (8, 0), "low": (8, 0), "high": (10, 0), "flags": (16, 0),
        "first": (160, 1), "second": (163, 3), "third": (192, 5), "done": (40, 0), "grid": (48, 0),
    }  # fmt: skip
    assert not compiler_finds(found, tmp_path)


@pytest.mark.parametrize(
    ("right", "wrong", "named"),
    [
        ("short low, high", "short high, low", "low"),
        ("first : 1, : 2", "first : 1, : 3", "second"),
        ("grid[2][3]", "grid[2][5]", "node"),
        ("green = 5", "green = 6", "green"),
        ("LIMIT 12", "LIMIT 13", "LIMIT"),
    ],
)
def test_the_layout_check_notices_a_wrong_description(tmp_path, right, wrong, named):
    found = describe(tmp_path, NESTED.replace(right, wrong))
    describe(tmp_path, NESTED)
    assert named in compiler_finds(found, tmp_path)


def test_comments_decide_nothing(tmp_path):
    plain = describe(tmp_path, "int get(int *value);")
    assert describe(tmp_path, "/** @param[in] value Wrongly said to be read. */ int get(int *value);") == plain


def test_awkward_parameter_names_and_typedef_names_are_kept(tmp_path):
    found = describe(tmp_path, "typedef void *handle; int f(handle from, int lambda, const handle *object, char);")
    assert [(param.name, str(param.type)) for param in found.functions["f"].params] == [
        ("from", "handle"),
        ("lambda", "int"),
        ("object", "const handle *"),
        ("arg3", "char"),
    ]


def test_macros_are_evaluated_by_the_compiler(tmp_path):
    found = describe(
        tmp_path,
        r"""typedef struct stream *stream_t; int pushA(const char *); enum { loose = 4 }; enum kind { one = 1 };
        #define PER_THREAD ((stream_t)2)
        #define TO_SYSTEM 0x80000000
        #define ALL_ONES (~0ull)
        #define SUM (TO_SYSTEM /* a comment */ + \
            1)
        #define NOTHING NULL
        #define HALF 0.5f
        #define WORDS "a \"b\"\n" "c"
        #define push(text) pushA(text)
        #define OLD_ONE one
        #define SQUARE(x) ((x) * (x))
        #define BROKEN { (
        #define AFTER_BROKEN 7""",
    )
    assert {each.name: each.value for each in found.all(model.Constant)} == {
        "loose": 4, "PER_THREAD": 2, "TO_SYSTEM": 2**31, "ALL_ONES": 2**64 - 1, "SUM": 2**31 + 1, "NOTHING": 0,
        "HALF": 0.5, "WORDS": 'a "b"\nc', "AFTER_BROKEN": 7,
    }  # fmt: skip
    assert isinstance(by_name(found)["PER_THREAD"].type, ctype.Pointer)
    assert found.all(model.Alias) == [model.Alias("push", "pushA"), model.Alias("OLD_ONE", "one")]
    assert left_out(found) == {"SQUARE": "function-like macro", "BROKEN": "not an expression"}
    assert not compiler_finds(found, tmp_path)


def test_inline_constructors_initialisers_and_records_passed_by_value(tmp_path):
    found = describe(
        tmp_path,
        """typedef struct { size_t w, h; } extent;
        static inline extent make_extent(size_t w, size_t h) { return {w, h}; }
        typedef struct { size_t size; unsigned magic; const char *name; } config;
        #define CONFIG_INITIALIZER { sizeof(config), 0xcafebeef, NULL }
        typedef struct { char internal[128]; } unique_id; int join(unique_id id);""",
        initializers={"CONFIG_INITIALIZER": "config"},
    )
    assert isinstance(by_name(found)["make_extent"], model.Constructor)
    assert by_name(found)["CONFIG_INITIALIZER"].values == {"size": 24, "magic": 0xCAFEBEEF, "name": 0}
    assert found.sizeof(found.functions["join"].params[0].type) == 128
    assert not compiler_finds(found, tmp_path)


def test_a_dependencys_types_are_shared(tmp_path):
    base = describe(tmp_path, "typedef struct { int n; } shared;", name="base")
    found = describe(tmp_path, '#include "base.h"\nint use(shared *s);', dependencies=(base,))
    assert (list(by_name(found)), found.owners["shared"]) == (["use"], "base")


DOCUMENTED = """/** @brief Größe, in µs. @param[out] n how many */
int size(int *n);
#define LONG (1 + \\
    2) // größer
#define LABEL "plain"
/*! @{ \\brief Of the family. */
int first(void);
int second(void);
//! @}
int bare(void); ///< Not of the next.
int next(void);
"""


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
        lambda text: text.rstrip().encode(),
    ],
    ids=["utf-8", "crlf", "cr", "bom", "latin-1", "no final newline"],
)
def test_encodings_and_odd_folders_make_no_difference(tmp_path, encode):
    found = read_text(tmp_path / "my rocm (é) $x", encode(f'extern "C" {{\n{DOCUMENTED}}}\n'))
    assert found.description == describe(tmp_path, DOCUMENTED)
    assert by_name(found.description)["LONG"].value == 3
    family = "Of the family."
    assert found.documentation == {"size": "Größe, in µs. n [out] how many", "first": family, "second": family}


def test_a_latin_1_string_does_not_stop_generation(tmp_path):
    found = read_text(tmp_path, '#define WHO "Jürgen"\n#define AFTER 1\n'.encode("latin-1")).description
    assert by_name(found)["AFTER"].value == 1


def test_a_description_survives_its_file(tmp_path):
    found = describe(tmp_path, NESTED + "\nint visit(const node *const *all, double scale = 2);")
    (tmp_path / "demo.json").write_text(storage.dumps(found))
    assert storage.Store(tmp_path)["demo"] == found


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[:-9], "not a readable description"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "its format is 2"),
        (lambda text: text.replace('"f"', '"f(); evil"'), "not made of C identifiers"),
    ],
)
def test_a_damaged_description_is_refused(tmp_path, damage, reason):
    found = dataclasses.replace(describe(tmp_path, "int f(void);"), version="1")
    (tmp_path / "demo.json").write_text(damage(storage.dumps(found)))
    with pytest.raises(GenerationError, match=reason):
        storage.Store(tmp_path)["demo"]
