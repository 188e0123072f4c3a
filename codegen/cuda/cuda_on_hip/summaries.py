"""What CUDA's functions do: the summaries of their HIP counterparts in CUDA's names, and `summaries/cuda/`."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Mapping

from codegen.cuda.cuda_on_hip import surface
from codegen.cuda.cuda_on_hip.python_types import parameter_name
from codegen.cuda.cuda_on_hip.routes import Call, Routes
from codegen.description import model
from codegen.plan import summaries
from codegen.plan.summaries import Summaries, Summary

_LINKS = {
    "driver": "https://docs.nvidia.com/cuda/cuda-driver-api/index.html",
    "runtime": "https://docs.nvidia.com/cuda/cuda-runtime-api/index.html",
    "nvrtc": "https://docs.nvidia.com/cuda/nvrtc/index.html",
}
_ABOUT = {"driver": "CUDA 13's driver API", "runtime": "CUDA 13's runtime API", "nvrtc": "CUDA 13's NVRTC"}
# The layer hides ROCm's peculiarities and has CUDA Python's values, so a sentence about either does not carry over.
_ONLY_OF_HIP = re.compile(r"ROCm|AMD|`check`|DeviceArray|Python callable|pickled")


class _Translation:
    """Rewrites sentences with the names of one of CUDA's APIs."""

    def __init__(self, scope: model.Description, routes: Routes) -> None:
        names = [each.name for each in scope.declarations if not each.name.endswith(surface.OLDER)]
        names += [member for each in scope.all(model.Enum) for member in each.members]
        # Where several names have one counterpart, the shortest is the one without a suffix.
        names.sort(key=len, reverse=True)
        self.names = {routes.sides.hip_name(name): name for name in names}
        self.calls = {name: call for name, each in scope.functions.items() if (call := routes.call(each))}
        served = {self.calls[name].hip.name: name for name in names if name in self.calls and name not in scope.types}
        self.names = served | self.names

    def _sentence(self, sentence: str, parameters: Mapping[str, str | None]) -> str:
        """Empty if the sentence names something that CUDA lacks."""
        renamed: dict[str, str | None] = {}
        for word in re.findall(r"\w+", " ".join(re.findall(r"`[^`]*`", sentence))):
            is_hips = re.match(r"(make_)?(hip|HIP)", word)
            renamed[word] = self.names.get(word) if is_hips else parameters.get(word, word)
        if None in renamed.values() or _ONLY_OF_HIP.search(sentence):
            return ""

        def code(found: re.Match[str]) -> str:
            return re.sub(r"\w+", lambda word: str(renamed[word[0]]), found[0])

        return re.sub(r"\bHIP\b", "CUDA", re.sub(r"`[^`]*`", code, sentence))

    def text(self, text: str, parameters: Mapping[str, str | None]) -> str:
        return " ".join(filter(None, (self._sentence(each, parameters) for each in re.split(r"(?<=\.) ", text))))

    def summary(self, said: Summary, parameters: Mapping[str, str | None]) -> Summary:
        """`parameters` has CUDA's name for each of the HIP function's, or None."""
        lines = {parameters[name]: self.text(line, parameters) for name, line in said.parameters.items()}
        summary, details, returns = (self.text(each, parameters) for each in (said.summary, said.details, said.returns))
        return Summary(summary, details, {name: line for name, line in lines.items() if name and line}, returns)


def _paired(call: Call, function: model.Function) -> dict[str, str | None]:
    """A parameter that the route converts by hand has the same name on both sides, if CUDA has it at all."""
    own = {param.name for param in function.params}
    by_hand = {name: name if name in own else None for name in call.given}
    return by_hand | {ours: parameter_name(theirs.name) for ours, theirs in call.sources.items()}


def _inherited(scope: model.Description, translation: _Translation, hip: Summaries) -> Iterator[tuple[str, Summary]]:
    """A CUDA 12 form shares the summary of CUDA 13's, and adds the lines for its own parameters."""
    found = {
        name: translation.summary(hip.of(call.hip.name), _paired(call, scope.functions[name]))
        for name, call in translation.calls.items()
    }
    for name, older in found.items():
        if name.endswith(surface.OLDER):
            newer = found.get(name.removesuffix(surface.OLDER), Summary())
            newer.parameters = older.parameters | newer.parameters
    for name, said in found.items():
        if said.summary and (not name.endswith(surface.OLDER) or name.removesuffix(surface.OLDER) not in found):
            yield name.removesuffix(surface.OLDER), said


def _signatures(scope: model.Description) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, params in summaries.signatures(scope).items():
        found.setdefault(name.removesuffix(surface.OLDER), []).extend(map(parameter_name, params))
    undescribed = surface.supplement()["undescribed"][scope.library]
    return found | {name: text.split()[1:] for name, text in undescribed.items()}


def _of_hip(scope: model.Description) -> Summaries:
    found = Summaries()
    for each in map(summaries.of_library, scope.closure):
        found.functions |= each.functions
        found.types |= each.types
    return found


def load_all(apis: dict[str, model.Description], routes: Routes, supported: Container[str]) -> dict[str, Summaries]:
    """The summaries of each API. `supported` are the driver's and the runtime's functions that the layer serves."""
    hip = _of_hip(routes.sides.hip)
    translations = {name: _Translation(scope, routes) for name, scope in apis.items()}
    inherited = {k: said for name, scope in apis.items() for k, said in _inherited(scope, translations[name], hip)}
    signatures = {name: _signatures(scope) for name, scope in apis.items()}
    all_signatures = {name: params for each in signatures.values() for name, params in each.items()}
    functions = summaries.load("cuda", all_signatures, inherited=inherited).functions
    found = {}
    for api, scope in apis.items():
        own = {name: functions[name] for name in signatures[api] if name in functions}
        undescribed = surface.supplement()["undescribed"][api]
        for name, said in own.items():
            if name in undescribed or (api != "nvrtc" and name in scope.functions and name not in supported):
                said.details = (
                    f"This package does not support it: it returns `{surface.libraries()[api].not_supported}`."
                )
        translation = translations[api]
        types = {translation.names.get(name): translation.text(line, {}) for name, line in hip.types.items()}
        purposes = {name: line for name, line in types.items() if name and line}
        found[api] = Summaries(f"{_ABOUT[api]}, on top of HIP.", _LINKS[api], own, purposes)
    return found
