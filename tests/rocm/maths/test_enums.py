"""The real hipSPARSE ends the process when it is given a number that is no member of an enum."""

from pathlib import Path

from tests.support.hsa import launcher

PROGRAM = """
    import random, sys
    from pathlib import Path
    from codegen.description import model
    from codegen.description.storage import Store
    from hip import hipsparse
    from tests.rocm.maths.arguments import Arguments
    from tests.rocm.maths.recorder import Recorder

    recorder, scope = Recorder("hipsparse", "7.2", Path(sys.argv[1])), Store()["hipsparse"]
    arguments = Arguments(hipsparse, scope, random.Random(0))
    for name, function in scope.functions.items():
        enums = [each.name for each in function.params if isinstance(scope.declaration(each.type), model.Enum)]
        for enum in enums if hasattr(recorder.library, name) else []:
            plans = hipsparse._namespace.plan(name)["params"]
            arrays = {each["name"]: bytearray(4096) for each in plans if each["need"] == "required"}
            try:
                getattr(hipsparse, name)(**arrays | arguments.draw(function, 1, False) | {enum: 111})
            except (TypeError, ValueError):
                pass
            print(name, enum, flush=True)
"""


def test_hipblass_number_for_an_enum_of_hipsparse_ends_no_process(tmp_path):
    assert len(launcher.python(PROGRAM, tmp_path, cwd=Path(__file__).parents[3])) > 400
